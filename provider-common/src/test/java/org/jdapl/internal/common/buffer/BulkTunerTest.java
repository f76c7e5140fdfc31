package org.jdapl.internal.common.buffer;

import static org.jdapl.internal.common.buffer.BulkWindow.BUILT_IN;
import static org.jdapl.internal.common.buffer.BulkWindow.LARGE;
import static org.jdapl.internal.common.buffer.BulkWindow.MEDIUM;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The tuner spends nearly all laps in the window that is faster. The costs are in microseconds for a lap. */
public final class BulkTunerTest {
    private static final int LAPS = 10_000;
    private BulkTuner tuner;
    private BulkWindow window;

    @BeforeMethod
    public void createTuner() {
        tuner = new BulkTuner();
        window = BUILT_IN;
    }

    @Test
    public void aSlowStreamGetsNoMoreMemory() {
        assertEquals(lapsIn(BUILT_IN, 5000, 5000), LAPS);
    }

    @Test
    public void theChoiceFollowsTheCpusAsTheyMove() {
        for (int move = 0; move < 3; move++) {
            assertTrue(lapsIn(MEDIUM, 40, 100) > 0.9 * LAPS);
            assertTrue(lapsIn(LARGE, 230, 100) > 0.9 * LAPS);
        }
    }

    @Test
    public void aSmallGainDoesNotJustifyTheLargeWindow() {
        assertTrue(lapsIn(MEDIUM, 100, 95) > 0.9 * LAPS);
    }

    @Test
    public void oneDisturbedEpochStartsNoTrial() {
        lapsIn(MEDIUM, 40, 100);
        int inMedium = 0;
        for (int lap = 0; lap < 10 * BulkTuner.LAPS_PER_EPOCH; lap++) {
            window = tuner.afterLap(window, lap < BulkTuner.LAPS_PER_EPOCH ? 900_000 : 40_000);
            inMedium += window == MEDIUM ? 1 : 0;
        }
        assertEquals(inMedium, 10 * BulkTuner.LAPS_PER_EPOCH);
    }

    /** Every seventh lap includes a pause of the application. */
    private int lapsIn(BulkWindow wanted, long mediumCost, long largeCost) {
        int count = 0;
        for (int lap = 0; lap < LAPS; lap++) {
            count += window == wanted ? 1 : 0;
            window = tuner.afterLap(window, 1000 * (lap % 7 == 0 ? 50_000 : window == LARGE ? largeCost : mediumCost));
        }
        return count;
    }
}
