package org.jdapl.tests.differential;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.SegmentList;

/** The receives of an endpoint or a shared queue that have not completed, oldest first. */
final class Inbox {
    /** How receives get into a queue. */
    interface Poster {
        void post(SegmentList segments, long cookie, CompletionFlags flags);
    }

    private record Receive(long cookie, List<Range> ranges) {}

    final int maxSegments;

    private final String name;
    private final Party party;
    private final Poster poster;
    private final List<Receive> receives = new ArrayList<>();

    /** How many of the oldest receives are reserved for the messages of this step. */
    private int promised;

    Inbox(String name, Party party, int maxSegments, Poster poster) {
        this.name = name;
        this.party = party;
        this.maxSegments = maxSegments;
        this.poster = poster;
    }

    /** Posts a receive of at most a length, and tells whether the queue accepted it. */
    boolean post(int length, CompletionFlags flags) {
        List<Range> ranges = party.memory.claim(length, maxSegments);
        boolean taken = post(ranges, flags);
        if (!taken) {
            release(ranges);
        }
        return taken;
    }

    boolean post(List<Range> ranges, CompletionFlags flags) {
        long cookie = party.nextCookie();
        boolean taken = party.transcript.call(
                name + " posts receive " + cookie + " " + ranges + " " + flags,
                () -> poster.post(Range.segmentsOf(ranges), cookie, flags));
        if (taken) {
            receives.add(new Receive(cookie, ranges));
        }
        return taken;
    }

    /** Tells whether a further message would find a receive. */
    boolean hasSpare() {
        return promised < receives.size();
    }

    /** Returns the length of the receive that a further message would find. */
    int spareLength() {
        return Range.lengthOf(receives.get(promised).ranges);
    }

    /** Sets that receive aside for a message, and returns its length. */
    int promise() {
        int length = spareLength();
        promised++;
        return length;
    }

    boolean awaitsMessages() {
        return promised > 0;
    }

    void forgetPromises() {
        promised = 0;
    }

    /** Takes a receive off the list, and returns its memory. */
    List<Range> completed(long cookie) {
        Receive receive = receives.stream()
                .filter(posted -> posted.cookie == cookie)
                .findFirst()
                .orElseThrow(() -> new AssertionError(name + " has no receive " + cookie + " to complete"));
        receives.remove(receive);
        promised = Math.max(0, promised - 1);
        release(receive.ranges);
        return receive.ranges;
    }

    private static void release(List<Range> ranges) {
        ranges.forEach(range -> range.area().release(range));
    }
}
