package org.jdapl.tests.faults;

import static org.testng.Assert.assertEquals;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;

/** Checks that each operation that was posted completes exactly once. Thread-safe. */
final class CompletionTracker implements EventHandler {
    private static final int MOST = 1 << 16;

    private final AtomicIntegerArray balances = new AtomicIntegerArray(MOST);
    private final AtomicInteger cookies = new AtomicInteger();
    private final AtomicInteger successes = new AtomicInteger();
    private final List<EventType> connectionEvents = new CopyOnWriteArrayList<>();

    /** A {@code tryPost}, given its cookie. */
    interface Post {
        boolean with(long cookie);
    }

    boolean post(Post post) {
        int cookie = cookies.getAndIncrement() & (MOST - 1);
        boolean taken = post.with(cookie);
        balances.addAndGet(cookie, taken ? 1 : 0);
        return taken;
    }

    @Override
    public void onEvent(Event event) {
        if (event.type() == EventType.COMPLETION) {
            balances.decrementAndGet((int) event.cookie());
            successes.addAndGet(event.status() == CompletionStatus.SUCCESS ? 1 : 0);
        } else {
            connectionEvents.add(event.type());
        }
    }

    int successes() {
        return successes.get();
    }

    boolean hasEnded() {
        return connectionEvents.stream().anyMatch(EventType::isTerminal);
    }

    /** Takes the last events of an endpoint that has ended, and asserts that every posted operation has completed. */
    void assertAllCompleted(EventDispatcher events) {
        events.poll(this, Integer.MAX_VALUE);
        for (int cookie = 0; cookie < Math.min(MOST, cookies.get()); cookie++) {
            if (balances.get(cookie) != 0) {
                throw new AssertionError(
                        "cookie " + cookie + " has " + balances.get(cookie) + " more posts than completions");
            }
        }
        assertEquals(connectionEvents.stream().filter(EventType::isTerminal).count(), 1, connectionEvents.toString());
    }
}
