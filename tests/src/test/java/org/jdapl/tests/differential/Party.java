package org.jdapl.tests.differential;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.support.TestEndpoint;

/** One adapter's share of a script: its memory, its shared receive queue and its endpoints. */
final class Party {
    final TestEndpoint side;
    final Transcript transcript;
    final boolean hasWindows;
    final Memory memory;
    final SharedReceiveQueue sharedQueue;
    final Inbox sharedInbox;
    final List<End> ends = new ArrayList<>();

    /** Whether a low watermark has been set, and its event has not come. */
    boolean watermarkSet;

    private final String name;
    private long cookies;

    Party(String name, TestEndpoint side, boolean hasWindows, SeededRandom dice, Transcript transcript) {
        this.hasWindows = hasWindows;
        this.name = name;
        this.side = side;
        this.transcript = transcript;
        memory = new Memory(side, dice);
        sharedQueue = side.zone().createSharedReceiveQueue(dice.between(2, 6), dice.between(1, 3));
        sharedInbox = new Inbox(
                name + "'s shared queue",
                this,
                sharedQueue.maxSegments(),
                (segments, cookie, flags) -> sharedQueue.postReceive(segments, cookie));
    }

    long nextCookie() {
        return ++cookies;
    }

    End endOf(Endpoint endpoint) {
        return ends.stream()
                .filter(end -> end.endpoint.equals(endpoint))
                .findFirst()
                .orElseThrow(() -> new AssertionError(name + " got an event of " + endpoint + ", which is long gone"));
    }

    @Override
    public String toString() {
        return name;
    }
}
