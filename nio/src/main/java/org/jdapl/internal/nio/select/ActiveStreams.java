package org.jdapl.internal.nio.select;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.nio.stream.MovableStream;

/**
 * The moved streams whose rings a poller looks at in each pass. A stream becomes <em>active</em> at a doorbell or a signal. It
 * becomes idle, and then costs nothing, once it has asked its peer for the next doorbell.
 */
final class ActiveStreams {
    private final List<Interest> interests = new ArrayList<>();

    void add(Interest interest) {
        markUsed(interest);
        if (!interest.active) {
            interest.active = true;
            interests.add(interest);
        }
    }

    boolean isEmpty() {
        return interests.isEmpty();
    }

    /** Adds what is ready to the results. Returns how many of the streams have no news to expect from TCP. */
    int poll(ReadyList results) {
        int moved = 0;
        for (int i = 0; i < interests.size(); i++) {
            Interest interest = interests.get(i);
            if (!interest.hasEnded()) {
                MovableStream stream = Objects.requireNonNull(interest.stream);
                moved += stream.hasMoved() ? 1 : 0;
                if (results.add(interest, stream.readyOps(interest.operations()))) {
                    markUsed(interest);
                }
            }
        }
        return moved;
    }

    /**
     * Makes streams idle: all that are not ready, or only those that have not been used since the last call.
     *
     * @return whether one was found ready
     */
    boolean rest(boolean all, long now) {
        boolean anyReady = false;
        for (int i = interests.size() - 1; i >= 0; i--) {
            Interest interest = interests.get(i);
            boolean stays = interest.used && !all;
            interest.used = false;
            if (!stays && !interest.hasEnded()) {
                MovableStream stream = Objects.requireNonNull(interest.stream);
                int operations = interest.operations();
                boolean unsure = stream.requestWakeUp(operations) && isSettling(interest, now);
                boolean ready = stream.readyOps(operations) != 0;
                anyReady |= ready;
                stays = ready || unsure;
            }
            if (!stays) {
                interest.active = false;
                interests.set(i, interests.get(interests.size() - 1));
                interests.remove(interests.size() - 1);
            }
        }
        return anyReady;
    }

    private static void markUsed(Interest interest) {
        interest.used = true;
        interest.settling = false;
    }

    /** A peer that elides its fence may have missed the request, until this says otherwise. */
    private static boolean isSettling(Interest interest, long now) {
        if (!interest.settling) {
            interest.settling = true;
            interest.settledAt = now + WakeUpRequest.SETTLE_NANOS;
        }
        return now - interest.settledAt < 0;
    }
}
