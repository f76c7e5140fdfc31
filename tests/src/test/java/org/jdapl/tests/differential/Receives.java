package org.jdapl.tests.differential;

import org.jdapl.dat.CompletionFlags;

/** Steps that work on receive queues. */
final class Receives {
    private Receives() {}

    static void post(ScriptFixture stage, End end) {
        SeededRandom dice = stage.dice;
        for (int left = dice.between(1, 3); left > 0; left--) {
            end.inbox.post(dice.length(), dice.oneIn(4) ? CompletionFlags.UNSIGNALLED : CompletionFlags.DEFAULT);
        }
    }

    static void resizeShared(ScriptFixture stage, End end) {
        int depth = stage.dice.between(1, 8);
        stage.transcript.call(
                end.party + " resizes its shared queue to " + depth, () -> end.party.sharedQueue.resize(depth));
    }

    static void setWatermark(ScriptFixture stage, End end) {
        Party party = end.party;
        int watermark = stage.dice.between(0, party.sharedQueue.available() + 1);
        if (stage.transcript.call(
                party + " sets the watermark " + watermark, () -> party.sharedQueue.setLowWatermark(watermark))) {
            party.watermarkSet = watermark > 0;
        }
    }
}
