package org.jdapl.internal.nio.select;

import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.os.Backoff;
import org.jspecify.annotations.Nullable;

/** The interest of a blocking call. */
final class WaitInterest extends Interest {
    private volatile int operations;
    private volatile @Nullable Thread waiter;
    private volatile @Nullable BlockingLock released;

    WaitInterest(WrappingChannel channel) {
        super(channel.wrapped(), channel.stream());
    }

    @Override
    int operations() {
        return operations;
    }

    void setOperations(int next) {
        operations = next;
    }

    /** Says who is about to {@link #park}, and which lock it releases for that time. */
    void setWaiter(@Nullable Thread thread, @Nullable BlockingLock held) {
        released = held;
        waiter = thread;
    }

    void park(long nanos) {
        BlockingLock held = released;
        if (held == null) {
            Backoff.park(this, nanos);
        } else {
            held.await(nanos);
        }
    }

    void unpark() {
        BlockingLock held = released;
        if (held == null) {
            LockSupport.unpark(waiter);
        } else {
            held.signal();
        }
    }
}
