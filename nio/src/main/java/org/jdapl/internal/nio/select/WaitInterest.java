package org.jdapl.internal.nio.select;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The interest of a blocking call. */
final class WaitInterest extends Interest {
    private volatile int operations;
    private volatile @Nullable Thread waiter;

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

    void setWaiter(@Nullable Thread thread) {
        waiter = thread;
    }

    void unpark() {
        LockSupport.unpark(waiter);
    }
}
