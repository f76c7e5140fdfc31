package org.jdapl.tools.dapltest.run;

import java.time.Duration;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.pair.EventWaiter;

/**
 * What all tests of a server or a client share.
 *
 * @param timeout how long the peer may be silent when it has nothing else to do
 */
public record TestSide(InterfaceAdapter adapter, boolean isServer, Duration timeout, DapltestOutput output) {
    // A working fabric is faster than this, even a software device on a busy machine.
    private static final double MILLIS_PER_OPERATION = 10;
    private static final double BYTES_PER_MILLI = 10_000;

    private static final long LONGEST_MILLIS = Duration.ofDays(36_500).toMillis();

    /** Returns how long the peer may be silent while it does some work. Its RDMA operations cause no events here. */
    Duration timeoutFor(double operations, double bytes) {
        double millis = operations * MILLIS_PER_OPERATION + bytes / BYTES_PER_MILLI;
        return timeout.plusMillis(Math.min((long) millis, LONGEST_MILLIS));
    }

    /** Returns the waiter for a step that the peer takes at once. */
    public EventWaiter waiter() {
        return waiter(false, timeout);
    }

    EventWaiter waiter(boolean polling, Duration limit) {
        return (polling ? EventWaiter.polling(TestSide::heedInterrupt) : EventWaiter.blocking(TestSide::heedInterrupt))
                .withTimeout(limit);
    }

    String peer() {
        return isServer ? "client" : "server";
    }

    static void heedInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }
}
