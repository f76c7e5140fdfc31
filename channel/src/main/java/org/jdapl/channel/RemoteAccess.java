package org.jdapl.channel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.rdma.Exposure;
import org.jdapl.internal.channel.rdma.ExposureKey;
import org.jdapl.internal.channel.rdma.Exposures;

/** Checks the one-sided calls of a {@link MessageChannel}, and passes them to its newest connection. */
final class RemoteAccess {
    private interface Exposing {
        Exposed on(Exposures exposures) throws IOException;
    }

    private final ConnectionSource source;

    RemoteAccess(ConnectionSource source) {
        this.source = source;
    }

    Exposed expose(ByteBuffer buffer, Access access) throws IOException {
        boolean writable = allowsWrites(access);
        if (writable && buffer.isReadOnly()) {
            throw new ReadOnlyBufferException();
        }
        SharedBuffers.requireUsable(buffer);
        ByteBuffer bytes = buffer.slice();
        return expose("a buffer", exposures -> new Exposed(exposures.expose(bytes, writable), bytes));
    }

    Exposed expose(Path file, Access access) throws IOException {
        boolean writable = allowsWrites(access);
        return expose("the file " + file, exposures -> new Exposed(exposures.expose(file, writable), null));
    }

    Exposed allocate(int length, Access access) throws IOException {
        boolean writable = allowsWrites(access);
        if (length < 1) {
            throw new IllegalArgumentException("cannot expose " + length + " new bytes: the length must be at least 1");
        }
        return expose(length + " new bytes", exposures -> {
            Exposure exposure = exposures.allocate(length, writable);
            return new Exposed(exposure, exposure.view());
        });
    }

    CompletableFuture<Void> transfer(boolean read, MemoryHandle handle, long offset, ByteBuffer buffer) {
        ExposureKey key = handle.key();
        Objects.checkFromIndexSize(offset, buffer.remaining(), key.length());
        if (read && buffer.isReadOnly()) {
            throw new ReadOnlyBufferException();
        }
        if (!read && !key.writable()) {
            throw new IllegalArgumentException(
                    "cannot write, because the peer has exposed this memory for reading only");
        }
        SharedBuffers.requireUsable(buffer);
        try {
            Connection connection = connection();
            if (key.connection() != connection.peersNumber()) {
                throw new ChannelException(
                        "the handle was not created by the peer on this connection; it comes from this side,"
                                + " from another channel, or from this channel's connection before a gap");
            }
            try {
                return connection.transfers().start(read, key, offset, buffer);
            } catch (DatException e) {
                connection();
                throw ChannelException.cannot(read ? "read exposed memory" : "write exposed memory", e);
            }
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private Exposed expose(String what, Exposing exposing) throws IOException {
        Connection connection = connection();
        try {
            return exposing.on(connection.exposures());
        } catch (DatException e) {
            connection();
            throw ChannelException.cannot("expose " + what, e);
        }
    }

    /** Returns the connection, or throws why there is none. */
    private Connection connection() throws IOException {
        Connection connection = source.forSending();
        if (connection == null) {
            throw new ChannelException("cannot expose, read or write memory while the channel is reconnecting,"
                    + " because exposed memory belongs to one connection");
        }
        return connection;
    }

    private static boolean allowsWrites(Access access) {
        return Objects.requireNonNull(access, "access") == Access.READ_WRITE;
    }
}
