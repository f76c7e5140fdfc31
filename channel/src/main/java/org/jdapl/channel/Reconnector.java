package org.jdapl.channel;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jspecify.annotations.Nullable;

/**
 * The source of a channel that connects again, in the background, whenever its connection ends. The sender moves to the
 * newest connection. The receiver first reads each older one to its end. Neither passes a {@link Gap} until the application has resumed.
 */
final class Reconnector implements ConnectionSource {
    /** With this many connections unread, no other is made until the application reads. */
    private static final int MAX_UNREAD = 8;

    /** The end of a connection, as the application is told of it. */
    private static final class Gap {
        final String reason;
        final long unconfirmed;
        boolean told;
        boolean resumed;

        Gap(String reason, long unconfirmed) {
            this.reason = reason;
            this.unconfirmed = unconfirmed;
        }
    }

    /** A connection, and the gap behind it once it has ended. */
    private static final class Link {
        final MessageReceiver receiver;
        final long start = System.nanoTime();

        @Nullable
        Gap gap;

        Link(MessageReceiver receiver) {
            this.receiver = receiver;
        }
    }

    private final Dialer dialer;
    private final NetworkContext context;
    private final ReconnectPolicy policy;

    /** The connections that the receiver has not finished, oldest first. Only the last may be alive. */
    @GuardedBy("this")
    private final Deque<Link> links = new ArrayDeque<>();

    /** The connections that are being closed in the background, which a close of the channel must wait for. */
    @GuardedBy("this")
    private final List<Connection> discarded = new ArrayList<>();

    @GuardedBy("this")
    private @Nullable Link alive;

    @GuardedBy("this")
    private @Nullable Future<?> attempt;

    @GuardedBy("this")
    private int failures;

    @GuardedBy("this")
    private boolean closed;

    private volatile Connection newest;
    private volatile Connection.Listener listener = new Connection.Listener() {};
    private volatile Runnable beforeResuming = () -> {};

    Reconnector(Dialer dialer, NetworkContext context, ReconnectPolicy policy, MessageReceiver first) {
        this.dialer = dialer;
        this.context = context;
        this.policy = policy;
        newest = first.connection();
        alive = new Link(first);
        links.add(alive);
    }

    @Override
    public void start(Connection.Listener channel, Runnable action) {
        beforeResuming = action;
        listener = new Connection.Listener() {
            @Override
            public void readable() {
                channel.readable();
            }

            @Override
            public void writable() {
                channel.writable();
            }

            @Override
            public void ended() {
                noteEnd();
                channel.ended();
            }
        };
        newest.setListener(listener);
    }

    @Override
    public Connection newest() {
        return newest;
    }

    @Override
    public synchronized @Nullable Connection forSending() throws IOException {
        requireOpen();
        noteEnd();
        Gap gap = firstOpenGap();
        if (gap != null) {
            throw tell(gap);
        }
        return alive == null ? null : alive.receiver.connection();
    }

    @Override
    public synchronized @Nullable MessageReceiver after(MessageReceiver finished) throws IOException {
        requireOpen();
        Link oldest = links.peek();
        if (oldest != null && oldest.receiver == finished) {
            if (oldest == alive) {
                // The receiver has found a fault that the connection has not yet acted on.
                retire(oldest, Objects.requireNonNull(finished.outcome()));
                scheduleAttempt();
            }
            Gap gap = Objects.requireNonNull(oldest.gap);
            if (!gap.resumed) {
                throw tell(gap);
            }
            links.remove();
            discard(finished.connection());
            scheduleAttempt();
        }
        return links.isEmpty() ? null : links.element().receiver;
    }

    @Override
    public synchronized void requireNoSilentLoss() throws IOException {
        for (Link link : links) {
            Gap gap = link.gap;
            if (gap == null) {
                FixedConnection.requireNothingLostWith(link.receiver.connection());
            } else if (!gap.told && gap.unconfirmed > 0) {
                throw tell(gap);
            }
        }
    }

    @Override
    public synchronized boolean hasNewsForSender() {
        return closed || alive != null || firstOpenGap() != null;
    }

    @Override
    public synchronized boolean hasNewsForReceiver() {
        return closed || !links.isEmpty();
    }

    @Override
    public synchronized List<Connection> close() {
        closed = true;
        if (attempt != null) {
            attempt.cancel(false);
        }
        return Stream.concat(discarded.stream(), links.stream().map(link -> link.receiver.connection()))
                .toList();
    }

    private synchronized void noteEnd() {
        Failure failure = alive == null ? null : alive.receiver.connection().failure();
        if (alive != null && failure != null && !closed) {
            Link ended = alive;
            retire(ended, failure);
            // A client that only sends never moves past old connections.
            // So one with nothing to read joins the one before.
            if (links.size() > 1 && !ended.receiver.hasUnread()) {
                links.removeLast();
                Link before = links.getLast();
                // Behind a gap that is still open nothing has been sent, so that gap says it all.
                before.gap = Objects.requireNonNull(before.gap).resumed ? ended.gap : before.gap;
                discard(ended.receiver.connection());
            }
            scheduleAttempt();
        }
    }

    @GuardedBy("this")
    private void retire(Link link, Failure cause) {
        Connection connection = link.receiver.connection();
        connection.writer().stop(false);
        link.gap = new Gap(cause.reason(), connection.writer().unconfirmed());
        alive = null;
        // A server that drops each connection at once gets ever longer pauses too.
        failures = System.nanoTime() - link.start > policy.longestNanos() ? 0 : failures + 1;
    }

    @GuardedBy("this")
    private void discard(Connection connection) {
        discarded.removeIf(Connection::isClosed);
        discarded.add(connection);
        connection.closeInBackground();
    }

    @GuardedBy("this")
    private @Nullable Gap firstOpenGap() {
        for (Link link : links) {
            if (link.gap != null && !link.gap.resumed) {
                return link.gap;
            }
        }
        return null;
    }

    @GuardedBy("this")
    private GapException tell(Gap gap) {
        gap.told = true;
        return new GapException(
                gap.reason + "; the last " + gap.unconfirmed + " messages may not have arrived"
                        + (closed ? "" : "; call GapException.resume() to continue on the next connection"),
                gap.unconfirmed,
                () -> resume(gap));
    }

    private void resume(Gap gap) {
        beforeResuming.run();
        synchronized (this) {
            gap.resumed = true;
        }
        listener.readable();
        listener.writable();
    }

    @GuardedBy("this")
    private void scheduleAttempt() {
        if (!closed && alive == null && attempt == null && links.size() < MAX_UNREAD) {
            attempt = dialer.dialLater(policy.pauseNanos(failures), this::attemptEnded);
        }
    }

    private void attemptEnded(@Nullable Connection connection) {
        boolean unwanted;
        synchronized (this) {
            attempt = null;
            unwanted = closed;
            if (connection == null) {
                failures = Math.min(failures + 1, Long.SIZE);
                scheduleAttempt();
                return;
            }
            if (!unwanted) {
                newest = connection;
                alive = new Link(new MessageReceiver(connection, context.progress()));
                links.add(alive);
            }
        }
        if (unwanted) {
            connection.abort();
        } else {
            connection.setListener(listener);
            listener.readable();
            listener.writable();
        }
    }

    @GuardedBy("this")
    private void requireOpen() throws ClosedChannelException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }
}
