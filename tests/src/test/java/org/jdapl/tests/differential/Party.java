package org.jdapl.tests.differential;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.support.TestEndpoint;

/** One adapter's share of a script: its memory, its shared receive queue and its endpoints. */
final class Party {
    final TestEndpoint testEndpoint;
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

    Party(String name, TestEndpoint testEndpoint, boolean hasWindows, SeededRandom random, Transcript transcript) {
        this.hasWindows = hasWindows;
        this.name = name;
        this.testEndpoint = testEndpoint;
        this.transcript = transcript;
        memory = new Memory(testEndpoint, random);
        sharedQueue = testEndpoint.zone().createSharedReceiveQueue(random.between(2, 6), random.between(1, 3));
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
