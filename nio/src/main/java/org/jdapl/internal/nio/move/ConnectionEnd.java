package org.jdapl.internal.nio.move;

import java.util.concurrent.Future;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/** One end of a TCP connection, from when it is made until its channel closes. This class itself is an end that cannot move. */
public class ConnectionEnd {
    final MoveContext context;
    final MovableStream stream;

    /** The place in the list of the {@link MoveCounters}, whose monitor guards this. */
    int index;

    private volatile Reason reason;
    private volatile boolean closed;
    private volatile @Nullable Future<?> holdTimer;

    ConnectionEnd(MoveContext context, MovableStream stream, Reason reason) {
        this.context = context;
        this.stream = stream;
        this.reason = reason;
    }

    /** Must be called once, when the channel closes. */
    public void close() {
        closed = true;
        cancelHoldTimer();
        context.counters().closed(this);
    }

    final boolean isClosed() {
        return closed;
    }

    Reason reason() {
        if (stream.hasSwitched() || reason == Reason.MOVED) {
            return Reason.MOVED;
        }
        return stream.isKeptOnTcp() ? Reason.URGENT_DATA : reason;
    }

    final void setPending() {
        reason = Reason.PENDING;
    }

    /** Records where the end is until the next offer, and lets it take what the application writes. */
    void settle(Reason why) {
        reason = why;
        cancelHoldTimer();
        stream.holdOutput(false);
    }

    /** Keeps the first bytes back for the move, if the user has asked for that. */
    void holdIfWanted() {
        long nanos = context.settings().holdNanos();
        if (nanos > 0) {
            stream.holdOutput(true);
            holdTimer = context.tasks().schedule(nanos, () -> stream.holdOutput(false));
        }
    }

    private void cancelHoldTimer() {
        Future<?> timer = holdTimer;
        if (timer != null) {
            timer.cancel(false);
        }
    }
}
