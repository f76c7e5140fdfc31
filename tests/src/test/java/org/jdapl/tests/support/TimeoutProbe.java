package org.jdapl.tests.support;

import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServicePoint;

/**
 * Measures how late an adapter's timeouts fire. It starts connects that nobody answers, whose timeouts end 20 ms apart,
 * while the test disturbs the adapter in some other way.
 */
public final class TimeoutProbe {
    private static final Duration INTERVAL = Duration.ofMillis(20);
    private static final int CONNECTS = TestScale.of(10, 25, 150);
    private static final long PROMISED_MILLIS = 100;

    private final Background<Long> latest;

    /** Starts the connects. The listener belongs to another adapter, and its requests are never taken. */
    public TimeoutProbe(TestEndpoint client, ServicePoint silent) {
        EventDispatcher events = client.newDispatcher(CONNECTS);
        // The first timeout of a process loads classes, which is not what this measures.
        client.zone().createEndpoint(events).connect(silent.adapter().address(), silent.qualifier(), INTERVAL);
        Events.expect(events, EventType.TIMED_OUT);

        List<Endpoint> endpoints = Stream.generate(() -> client.zone().createEndpoint(events))
                .limit(CONNECTS)
                .toList();
        latest = Background.call(() -> {
            long late = 0;
            for (int i = 0; i < CONNECTS; i++) {
                long due = (Long)
                        Events.expect(events, EventType.TIMED_OUT).endpoint().attachment();
                late = Math.max(late, System.nanoTime() - due);
            }
            return TimeUnit.NANOSECONDS.toMillis(late);
        });
        Duration timeout = INTERVAL;
        for (Endpoint endpoint : endpoints) {
            timeout = timeout.plus(INTERVAL);
            endpoint.setAttachment(System.nanoTime() + timeout.toNanos());
            endpoint.connect(silent.adapter().address(), silent.qualifier(), timeout);
        }
    }

    public boolean isDone() {
        return latest.isDone();
    }

    /**
     * Waits for all the timeouts, and prints how late the latest was. Only a soak, on an idle machine, checks that
     * figure.
     */
    public void report(String entry, String disturbance) {
        long millis = latest.result();
        System.out.println("figure: " + entry + ": latest timeout while " + disturbance + ": " + millis + " ms late");
        if (TestScale.CHOSEN == TestScale.SOAK) {
            assertTrue(millis < PROMISED_MILLIS, millis + " ms late");
        }
    }
}
