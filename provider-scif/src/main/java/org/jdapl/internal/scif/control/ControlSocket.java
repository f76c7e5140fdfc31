package org.jdapl.internal.scif.control;

import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jspecify.annotations.Nullable;

/** A socket that carries {@link ControlMessage}s. Guarded by the device. */
final class ControlSocket {
    private final SeqpacketSocket socket;
    private boolean garbled;

    /** A message, and the file that came with it, which the taker closes. */
    record Packet(ControlMessage message, @Nullable FileDescriptor file) implements AutoCloseable {
        @Override
        public void close() {
            if (file != null) {
                file.close();
            }
        }
    }

    ControlSocket(FileDescriptor descriptor) {
        socket = new SeqpacketSocket(descriptor, ControlMessage.BYTES);
    }

    int number() {
        return socket.number();
    }

    int peerUser() {
        return socket.peer().user();
    }

    /** Returns 0, or the error number. */
    int send(ControlMessage message, @Nullable FileDescriptor file) {
        return socket.send(message.bytes(), file);
    }

    /** Returns the next packet, or null if there is none now or the socket {@linkplain #hasEnded has ended}. */
    @Nullable
    Packet receive() {
        SeqpacketSocket.Packet packet = socket.receive();
        if (packet == null) {
            return null;
        }
        if (packet.bytes().length != ControlMessage.BYTES) {
            packet.close();
            garbled = true;
            return null;
        }
        return new Packet(new ControlMessage(packet.bytes()), packet.file());
    }

    /** Tells whether the peer has closed the socket, or sent something that is no message. */
    boolean hasEnded() {
        return garbled || socket.hasEnded();
    }

    void close() {
        socket.close();
    }
}
