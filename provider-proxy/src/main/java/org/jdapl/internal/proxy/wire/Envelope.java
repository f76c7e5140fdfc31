package org.jdapl.internal.proxy.wire;

import java.nio.ByteBuffer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * A message and the file that accompanies it. Whoever receives the envelope closes it.
 *
 * @param tag pairs a reply with its request
 * @param lostFile the shortage that kept this process from receiving the file
 */
public record Envelope(
        Record message,
        @Nullable FileDescriptor file,
        int tag,
        @Nullable DatException lostFile) implements AutoCloseable {
    public static final int NO_TAG = 0;

    public Envelope(Record message, @Nullable FileDescriptor file) {
        this(message, file, NO_TAG, null);
    }

    /** Decodes a packet. This takes over the packet's file even if it throws. */
    public static Envelope open(SeqpacketSocket.Packet packet, Codec codec) {
        try (Rollback rollback = new Rollback()) {
            rollback.add(packet::close);
            ByteBuffer bytes = ByteBuffer.wrap(packet.bytes());
            Record message = codec.decode(bytes);
            Envelope envelope = new Envelope(
                    message,
                    packet.file(),
                    bytes.remaining() < Integer.BYTES ? NO_TAG : bytes.getInt(),
                    packet.lostFile());
            rollback.commit();
            return envelope;
        }
    }

    /** Returns the tag of a packet that is known to have one, even if its message cannot be decoded. */
    public static int tagOf(SeqpacketSocket.Packet packet) {
        byte[] bytes = packet.bytes();
        return bytes.length < Integer.BYTES ? NO_TAG : ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES);
    }

    public Envelope withTag(int newTag) {
        return new Envelope(message, file, newTag, lostFile);
    }

    public FileDescriptor requireFile() {
        if (file == null) {
            throw lostFile != null
                    ? lostFile
                    : new DatException(
                            ReturnType.INVALID_PARAMETER,
                            "the other side sent " + message.getClass().getSimpleName() + " without its memory file");
        }
        return file;
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
