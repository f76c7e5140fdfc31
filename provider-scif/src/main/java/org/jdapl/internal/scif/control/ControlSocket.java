package org.jdapl.internal.scif.control;

import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketChannel;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jspecify.annotations.Nullable;

/** A socket that carries {@link ControlMessage}s. This class is not thread-safe, so its owner guards it. */
final class ControlSocket {
    private final SeqpacketSocket socket;
    private boolean malformed;

    /** A message and the file that came with it. The receiver closes the packet. */
    record Packet(
            ControlMessage message,
            @Nullable FileDescriptor file,
            @Nullable DatException lostFile) implements AutoCloseable {
        /** Returns the file. It throws {@code INSUFFICIENT_RESOURCES} if a later attempt may get it. */
        FileDescriptor requireFile() {
            if (file != null) {
                return file;
            }
            throw lostFile != null
                    ? lostFile
                    : new DatException(
                            ReturnType.INTERNAL_ERROR, "protocol error: a message came without its file descriptor");
        }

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

    /** Returns a channel that sends on this socket with a backlog. Closing the channel closes the socket. */
    SeqpacketChannel newChannel(EpollLoop loop, Consumer<DatException> onFailure) {
        return new SeqpacketChannel(socket, loop, true, onFailure);
    }

    /** Tries once to send a message, and returns 0 or the error number. */
    int send(ControlMessage message) {
        return socket.send(message.bytes(), null);
    }

    /**
     * Returns the next packet, which stays in the socket until it is {@linkplain #skip skipped}. Returns null if there
     * is none now or the socket {@linkplain #hasEnded has ended}.
     */
    @Nullable
    Packet peek() {
        SeqpacketSocket.Packet packet = socket.peek();
        if (packet == null) {
            return null;
        }
        if (packet.bytes().length != ControlMessage.BYTES) {
            packet.close();
            malformed = true;
            return null;
        }
        return new Packet(new ControlMessage(packet.bytes()), packet.file(), packet.lostFile());
    }

    /** Drops the packet that {@link #peek} returned. Returns false if there is no memory for that now. */
    boolean skip() {
        return socket.skip();
    }

    boolean hasHungUp() {
        return socket.hasHungUp();
    }

    /** Tells whether the peer has closed the socket, or has sent a packet that is not a message. */
    boolean hasEnded() {
        return malformed || socket.hasEnded();
    }

    boolean isMalformed() {
        return malformed;
    }

    void close() {
        socket.close();
    }
}
