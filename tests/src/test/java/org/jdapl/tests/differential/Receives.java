package org.jdapl.tests.differential;

import org.jdapl.dat.CompletionFlags;

/** Steps that work on receive queues. */
final class Receives {
    private Receives() {}

    static void post(ScriptFixture fixture, End end) {
        SeededRandom random = fixture.random;
        for (int left = random.between(1, 3); left > 0; left--) {
            end.inbox.post(random.length(), random.oneIn(4) ? CompletionFlags.UNSIGNALLED : CompletionFlags.DEFAULT);
        }
    }

    static void resizeShared(ScriptFixture fixture, End end) {
        int depth = fixture.random.between(1, 8);
        fixture.transcript.call(
                end.party + " resizes its shared queue to " + depth, () -> end.party.sharedQueue.resize(depth));
    }

    static void setWatermark(ScriptFixture fixture, End end) {
        Party party = end.party;
        int watermark = fixture.random.between(0, party.sharedQueue.available() + 1);
        if (fixture.transcript.call(
                party + " sets the watermark " + watermark, () -> party.sharedQueue.setLowWatermark(watermark))) {
            party.watermarkSet = watermark > 0;
        }
    }
}
