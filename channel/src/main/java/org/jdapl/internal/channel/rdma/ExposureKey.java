package org.jdapl.internal.channel.rdma;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jdapl.dat.DatException;
import org.jdapl.dat.RemoteRegion;

/**
 * What a peer needs to reach an exposure, and its form as bytes. Numbers are big-endian.
 *
 * <pre>
 * version 1 (1) | flags (1) | connection (8) | number (8) | length (8) | a packed key | CRC-32C of all that (4)
 * </pre>
 *
 * @param connection the owner's random number for the connection
 * @param number counts the connection's exposures
 * @param served whether the owner's library copies the bytes. The region is then the owner's bounce buffer
 */
public record ExposureKey(
        long connection, long number, long length, boolean writable, boolean served, RemoteRegion region) {
    private static final byte VERSION = 1;
    private static final int WRITABLE = 1;
    private static final int SERVED = 2;
    private static final int FIXED_BYTES = 2 + 3 * Long.BYTES + Integer.BYTES;

    public byte[] encode() {
        byte[] key = region.pack();
        ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES + key.length)
                .put(VERSION)
                .put((byte) ((writable ? WRITABLE : 0) | (served ? SERVED : 0)))
                .putLong(connection)
                .putLong(number)
                .putLong(length)
                .put(key);
        return bytes.putInt(checksumBefore(bytes)).array();
    }

    /** Decodes a key at a buffer's position, and moves the position only if that succeeds. */
    public static ExposureKey decode(ByteBuffer source) {
        ByteBuffer bytes = source.slice();
        try {
            byte version = bytes.get();
            if (version != VERSION) {
                throw damaged("its version is " + version + ", but this library reads version " + VERSION);
            }
            byte flags = bytes.get();
            ExposureKey key = new ExposureKey(
                    bytes.getLong(),
                    bytes.getLong(),
                    bytes.getLong(),
                    (flags & WRITABLE) != 0,
                    (flags & SERVED) != 0,
                    RemoteRegion.unpack(bytes));
            if (checksumBefore(bytes) != bytes.getInt()) {
                throw damaged("its checksum is wrong");
            }
            if (key.length < 0 || key.region.length() != (key.served ? Exposures.BOUNCE_BYTES : key.length)) {
                throw damaged("its length of " + key.length + " bytes does not match the memory region that it names");
            }
            source.position(source.position() + bytes.position());
            return key;
        } catch (BufferUnderflowException e) {
            throw damaged("it is truncated after " + source.remaining() + " bytes");
        } catch (DatException e) {
            throw damaged(e.getMessage());
        }
    }

    private static int checksumBefore(ByteBuffer bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.slice(0, bytes.position()));
        return (int) checksum.getValue();
    }

    private static IllegalArgumentException damaged(String reason) {
        return new IllegalArgumentException("the buffer does not hold a valid MemoryHandle: " + reason);
    }
}
