package org.jdapl.channel;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.TaskThread;
import org.jspecify.annotations.Nullable;

/**
 * Connects to one address, now or later.
 *
 * @param background looks up the host for later attempts, which may take long
 * @param timeoutNanos for each attempt
 */
record Dialer(ConnectionTable table, TaskThread background, ChannelAddress address, boolean stream, long timeoutNanos) {
    /** Makes one attempt. */
    Connection dial() throws IOException, InterruptedException {
        return dial(timeoutNanos);
    }

    /** Makes attempts until one succeeds, or the timeout has passed. */
    Connection dial(ReconnectPolicy policy) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + timeoutNanos;
        for (int failures = 0; ; failures++) {
            try {
                return dial(Math.max(1, Deadline.left(deadline)));
            } catch (ChannelException e) {
                long pause = policy.pauseNanos(failures);
                if (pause >= Deadline.left(deadline)) {
                    throw e;
                }
                TimeUnit.NANOSECONDS.sleep(pause);
            }
        }
    }

    /** Makes one attempt after a pause. The action gets null if that fails. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action takes both outcomes.
    Future<?> dialLater(long pauseNanos, Consumer<@Nullable Connection> action) {
        return background.schedule(pauseNanos, () -> {
            try {
                start(timeoutNanos).whenComplete((connection, error) -> action.accept(connection));
            } catch (DatException e) {
                action.accept(null);
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // After a failure there is nothing to abort.
    private Connection dial(long nanos) throws IOException, InterruptedException {
        CompletableFuture<Connection> attempt;
        try {
            attempt = start(nanos);
        } catch (DatException e) {
            if (table.isClosed()) {
                throw new ClosedChannelException();
            }
            throw ChannelException.cannot("connect to " + address, e);
        }
        try {
            // The handshake has a timer of its own.
            return attempt.get();
        } catch (InterruptedException e) {
            attempt.thenAccept(Connection::abort);
            throw e;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof ClosedChannelException closed) {
                throw closed;
            }
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new ChannelException("cannot connect to " + address + ": " + cause.getMessage(), cause);
        }
    }

    private CompletableFuture<Connection> start(long nanos) {
        return table.connect(IaAddress.of(address.host()), address.port(), address.toString(), stream, nanos);
    }
}
