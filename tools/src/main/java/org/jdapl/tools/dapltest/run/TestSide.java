package org.jdapl.tools.dapltest.run;

import java.time.Duration;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.value.Durations;
import org.jdapl.tools.cli.Converters;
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

    /** Returns the time that some transfers get on top of the timeout. The peer's RDMA operations cause no events here. */
    static Duration allowanceFor(double operations, double bytes) {
        double millis = operations * MILLIS_PER_OPERATION + bytes / BYTES_PER_MILLI;
        return Duration.ofMillis(Math.min((long) millis, Converters.LONGEST.toMillis()));
    }

    /** Returns the waiter for a step that the peer takes at once. */
    EventWaiter waiter() {
        return waiter(false, Duration.ZERO);
    }

    EventWaiter waiter(boolean polling, Duration allowance) {
        return waiter(polling, allowance, () -> {});
    }

    /** Returns a waiter that also runs a check during a long wait. */
    EventWaiter waiter(boolean polling, Duration allowance, Runnable check) {
        EventWaiter.LivenessCheck liveness = () -> {
            heedInterrupt();
            check.run();
        };
        return (polling ? EventWaiter.polling(liveness) : EventWaiter.blocking(liveness))
                .withTimeout(timeout.plus(allowance), awaited -> timeoutMessage(allowance, awaited));
    }

    String timeoutMessage(Duration allowance, String awaited) {
        return "timed out after " + Durations.seconds(timeout) + " (--timeout)"
                + (allowance.isZero() ? "" : ", plus " + Durations.seconds(allowance) + " for transfers,")
                + " waiting for "
                + awaited;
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
