package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.UnsupportedAddressTypeException;

/** Turns the exceptions of a channel into those of its socket. Programs know several of these by their texts. */
final class SocketExceptions {
    /** From Java 24, a socket's connect closes it if the address is not resolved, and throws only checked exceptions. */
    static final boolean CONNECTS_AS_IN_24 = Runtime.version().feature() >= 24;

    private SocketExceptions() {}

    /** A call on a channel. */
    interface Call<T> {
        T run() throws IOException;
    }

    static SocketException closed() {
        return new SocketException("Socket is closed");
    }

    /** @param plain whether to throw as {@link java.net.Socket} does, and not as the socket of a JDK channel */
    static <T> T call(boolean plain, Call<T> call) throws IOException {
        try {
            return call.run();
        } catch (NotYetConnectedException e) {
            throw causedBy(e, "Socket is not connected");
        } catch (NotYetBoundException e) {
            throw causedBy(e, "Socket is not bound yet");
        } catch (UnsupportedAddressTypeException e) {
            if (plain) {
                throw new IllegalArgumentException("Unsupported address type", e);
            }
            throw causedBy(e, "Unsupported address type");
        } catch (AlreadyConnectedException e) {
            if (plain || CONNECTS_AS_IN_24) {
                throw causedBy(e, "Already connected");
            }
            throw e;
        } catch (IOException e) {
            throw plain ? asPlain(e) : e;
        }
    }

    /** Returns what {@link java.net.Socket} would throw. */
    static IOException asPlain(IOException failure) {
        if (failure instanceof ClosedByInterruptException) {
            return causedBy(failure, "Closed by interrupt");
        }
        if (failure instanceof ClosedChannelException) {
            return causedBy(failure, "Socket closed");
        }
        return failure.getClass() == IOException.class
                ? causedBy(failure, String.valueOf(failure.getMessage()))
                : failure;
    }

    static SocketException ofOption(IOException failure) {
        return failure instanceof SocketException own ? own : causedBy(failure, "Socket is closed");
    }

    private static SocketException causedBy(Exception cause, String message) {
        SocketException exception = new SocketException(message);
        exception.initCause(cause);
        return exception;
    }
}
