package org.jdapl.internal.scif;

import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.PacketSocket;
import org.jspecify.annotations.Nullable;

/** A socket that carries {@link LinkMessage}s. Guarded by the device. */
final class UnixSocket {
    private final PacketSocket socket;
    private boolean garbled;

    /** A message, and the file that came with it, which the taker closes. */
    record Packet(LinkMessage message, @Nullable Descriptor file) implements AutoCloseable {
        @Override
        public void close() {
            if (file != null) {
                file.close();
            }
        }
    }

    UnixSocket(Descriptor descriptor) {
        socket = new PacketSocket(descriptor, LinkMessage.BYTES);
    }

    int number() {
        return socket.number();
    }

    int peerUser() {
        return socket.peer().user();
    }

    /** Returns 0, or the error number. */
    int send(LinkMessage message, @Nullable Descriptor file) {
        return socket.send(message.bytes(), file);
    }

    /** Returns the next packet, or null if there is none now or the socket {@linkplain #hasEnded has ended}. */
    @Nullable
    Packet receive() {
        PacketSocket.Packet packet = socket.receive();
        if (packet == null) {
            return null;
        }
        if (packet.bytes().length != LinkMessage.BYTES) {
            packet.close();
            garbled = true;
            return null;
        }
        return new Packet(new LinkMessage(packet.bytes()), packet.file());
    }

    /** Tells whether the peer has closed the socket, or sent something that is no message. */
    boolean hasEnded() {
        return garbled || socket.hasEnded();
    }

    void close() {
        socket.close();
    }
}
