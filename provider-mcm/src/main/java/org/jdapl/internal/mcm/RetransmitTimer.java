package org.jdapl.internal.mcm;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/** The one timer of an exchange, which mostly sends a message until it is answered. */
final class RetransmitTimer {
    private final UdCmContext station;
    private Scheduler.@Nullable Timer timer;

    RetransmitTimer(UdCmContext station) {
        this.station = station;
    }

    /**
     * Sends a message now, and again until it is stopped.
     *
     * @param failure hears why it gave up, never before this call has returned
     */
    void start(UdCmMessage message, RetransmitPolicy backoff, Consumer<String> failure) {
        transmit(message, backoff, 0, failure);
    }

    /** Runs a task in place of what it was doing, once the current call has returned, unless it is stopped first. */
    void soon(Runnable task) {
        after(0, task);
    }

    void stop() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private void transmit(UdCmMessage message, RetransmitPolicy backoff, long waitedMillis, Consumer<String> failure) {
        Optional<String> trouble = station.send(message);
        if (trouble.isPresent()) {
            soon(() -> failure.accept(trouble.get()));
            return;
        }
        long waitMillis = backoff.nextMillis(waitedMillis);
        long totalMillis = waitedMillis + waitMillis;
        after(waitMillis, () -> {
            if (totalMillis < backoff.patienceMillis()) {
                station.countRetry();
                transmit(message.resent(), backoff, totalMillis, failure);
            } else {
                failure.accept("no answer came in " + totalMillis + " ms");
            }
        });
    }

    private void after(long millis, Runnable task) {
        stop();
        timer = station.scheduler().schedule(TimeUnit.MILLISECONDS.toNanos(millis), task);
    }
}
