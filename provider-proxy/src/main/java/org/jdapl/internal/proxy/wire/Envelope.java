package org.jdapl.internal.proxy.wire;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** A message and the file that accompanies it. Whoever receives the envelope closes it. */
public record Envelope(Record message, @Nullable FileDescriptor file) implements AutoCloseable {
    /** Decodes a packet. This takes over the packet's file even if it throws. */
    public static Envelope open(SeqpacketSocket.Packet packet, Codec codec) {
        try (Rollback rollback = new Rollback()) {
            rollback.add(packet::close);
            Envelope envelope = new Envelope(codec.decode(packet.bytes()), packet.file());
            rollback.commit();
            return envelope;
        }
    }

    public FileDescriptor requireFile() {
        if (file == null) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "a memory file did not arrive; the proxy or its client may be out of descriptors (ulimit -n)");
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
