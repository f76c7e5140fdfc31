package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.zip.CRC32C;

/**
 * The packed form of a remote region, in network order.
 *
 * <pre>
 * 1  version, 1
 * 1  flags: bit 0 if there is an atomic key
 * 1  the binary logarithm of the chunk size, or 0 if there is one key
 * 8  address
 * 8  length
 * 4  the key of each chunk
 * 4  the atomic key, if there is one
 * 4  CRC-32C of all that
 * </pre>
 */
final class PackedKey {
    private static final int VERSION = 1;
    private static final int HAS_ATOMIC_KEY = 1;
    private static final int HEAD_BYTES = 19;

    private PackedKey() {}

    static byte[] pack(RemoteRegion region) {
        OptionalInt atomicKey = region.atomicKey();
        ByteBuffer bytes = ByteBuffer.allocate((int) size(region.chunkCount(), atomicKey.isPresent()))
                .put((byte) VERSION)
                .put((byte) (atomicKey.isPresent() ? HAS_ATOMIC_KEY : 0))
                .put((byte) region.chunkShift())
                .putLong(region.address())
                .putLong(region.length());
        long offset = 0;
        do {
            bytes.putInt(region.keyAt(offset));
            offset += region.bytesInChunk(offset);
        } while (offset < region.length());
        atomicKey.ifPresent(bytes::putInt);
        return bytes.putInt(checksum(bytes, bytes.position())).array();
    }

    /** Moves the position past the key, unless that is refused. */
    static RemoteRegion unpack(ByteBuffer source) {
        ByteBuffer bytes = source.slice();
        if (bytes.remaining() < size(1, false)) {
            throw damaged("it has " + bytes.remaining() + " bytes, but a packed key has at least " + size(1, false));
        }
        int version = Byte.toUnsignedInt(bytes.get());
        if (version != VERSION) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the bytes are not a packed key, or are a packed key of version " + version
                            + "; this release of jdapl reads only version " + VERSION);
        }
        int flags = bytes.get();
        int shift = bytes.get();
        long address = bytes.getLong();
        long length = bytes.getLong();
        if ((flags & ~HAS_ATOMIC_KEY) != 0 || shift < 0 || shift > Long.SIZE - 2 || length < 0) {
            throw damaged("its header has invalid flags, an invalid chunk size or a negative length");
        }
        long chunks = shift == 0 ? 1 : RemoteRegion.chunksOf(address, length, shift);
        if (chunks < 1 || chunks > RemoteRegion.MAX_CHUNKS || size(chunks, flags != 0) > bytes.limit()) {
            throw damaged("its header describes " + chunks + " chunks, which is above the limit of "
                    + RemoteRegion.MAX_CHUNKS + " or too many for its " + bytes.limit() + " bytes");
        }
        int checked = (int) size(chunks, flags != 0) - Integer.BYTES;
        if (bytes.getInt(checked) != checksum(bytes, checked)) {
            throw damaged("its checksum is wrong");
        }
        int[] keys = new int[(int) chunks];
        Arrays.setAll(keys, chunk -> bytes.getInt());
        RemoteRegion region = shift == 0
                ? RemoteRegion.of(address, length, keys[0])
                : RemoteRegion.ofChunks(address, length, 1L << shift, keys);
        source.position(source.position() + checked + Integer.BYTES);
        return flags == 0 ? region : region.withAtomicKey(bytes.getInt());
    }

    static DatException damaged(String how) {
        return new DatException(ReturnType.INVALID_PARAMETER, "the packed key is damaged: " + how);
    }

    private static long size(long chunks, boolean atomicKey) {
        return HEAD_BYTES + Integer.BYTES * (chunks + (atomicKey ? 2 : 1));
    }

    private static int checksum(ByteBuffer bytes, int length) {
        CRC32C sum = new CRC32C();
        sum.update(bytes.slice(0, length));
        return (int) sum.getValue();
    }
}
