package org.jdapl.internal.channel.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * Listens on a port. As a TCP listener does, it completes connections in the background, and keeps them in a backlog until
 * the application takes them. It is ready when the backlog has one.
 */
public final class Acceptor extends WaitCondition {
    private static final long HANDSHAKE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final ConnectionTable table;
    private final boolean stream;
    private final int backlog;
    private final PublicServicePoint servicePoint;

    @GuardedBy("this")
    private final Queue<Connection> completed = new ArrayDeque<>();

    @GuardedBy("this")
    private int handshakes;

    private volatile boolean closed;
    private volatile boolean hasCompleted;

    /** Only the task thread uses this. */
    private boolean warned;

    /** Listens on a port, or on a free one if that is 0. */
    public Acceptor(ConnectionTable table, int port, boolean stream, int backlog) {
        super(table.context().progress(), 0);
        this.table = table;
        this.stream = stream;
        this.backlog = backlog;
        servicePoint = table.createServicePoint(port);
        servicePoint.setAttachment(this);
    }

    public int port() {
        return (int) servicePoint.qualifier();
    }

    public boolean isClosed() {
        return closed;
    }

    @Override
    public boolean isReady() {
        return hasCompleted || closed;
    }

    /** Takes the oldest connection of the backlog, or returns null. */
    public synchronized @Nullable Connection poll() {
        Connection next = completed.poll();
        hasCompleted = !completed.isEmpty();
        return next;
    }

    /** Stops listening, and aborts the connections that have not been taken. */
    public void close() {
        List<Connection> left;
        synchronized (this) {
            closed = true;
            left = List.copyOf(completed);
            completed.clear();
        }
        signal();
        try (Rollback steps = new Rollback()) {
            left.forEach(connection -> steps.add(connection::abort));
            steps.add(servicePoint::close);
        }
    }

    @Override
    protected @Nullable WakeUpRequest wakeUpRequest() {
        return null;
    }

    @Override
    protected boolean isUrgent() {
        return false;
    }

    /** Answers a request. This runs on the task thread. */
    void answer(ConnectionRequest request) {
        Hello hello = Hello.of(request);
        if (hello == null || hello.label() != null) {
            table.reject(request, Hello.Rejection.FORMAT);
        } else if (hello.stream() != stream) {
            table.reject(request, stream ? Hello.Rejection.WANTS_STREAM : Hello.Rejection.WANTS_MESSAGES);
        } else if (closed) {
            table.reject(request, Hello.Rejection.CLOSED);
        } else if (!tryReserve()) {
            table.reject(request, Hello.Rejection.BACKLOG);
        } else {
            accept(request, hello);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action takes both outcomes.
    private void accept(ConnectionRequest request, Hello hello) {
        try {
            table.accept(request, hello, HANDSHAKE_NANOS).whenComplete((connection, error) -> finished(connection));
            warned = false;
        } catch (DatException e) {
            finished(null);
            if (!warned && !closed) {
                warned = true;
                table.log()
                        .warn("the channel listener on port " + port()
                                + " cannot accept connections, and is rejecting them: " + e.getMessage());
            }
            table.reject(request, Hello.Rejection.SHORTAGE);
        }
    }

    private synchronized boolean tryReserve() {
        boolean room = handshakes + completed.size() < backlog;
        handshakes += room ? 1 : 0;
        return room;
    }

    private void finished(@Nullable Connection connection) {
        boolean kept;
        synchronized (this) {
            handshakes--;
            kept = connection != null && !closed && completed.add(connection);
            hasCompleted |= kept;
        }
        if (kept) {
            signal();
        } else if (connection != null) {
            connection.abort();
        }
    }
}
