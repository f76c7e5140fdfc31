package org.jdapl.internal.common.buffer;

import static org.testng.Assert.assertEquals;

import java.util.BitSet;
import java.util.Random;
import org.jdapl.internal.common.buffer.RangeSet.Range;
import org.testng.annotations.Test;

public class RangeSetTest {
    @Test
    public void agreesWithABitSet() {
        Random random = new Random(1);
        RangeSet ranges = new RangeSet();
        BitSet model = new BitSet();
        for (int step = 0; step < 2000; step++) {
            int start = random.nextInt(90);
            int end = start + 1 + random.nextInt(10);
            boolean adds = random.nextBoolean();
            model.set(start, end, adds);
            if (adds) {
                assertEquals(
                        ranges.add(new Range(start, end)),
                        new Range(model.previousClearBit(start) + 1, model.nextClearBit(start)));
            } else {
                ranges.remove(new Range(start, end));
            }
            for (int address = 0; address <= 100; address++) {
                assertEquals(ranges.contains(address), model.get(address));
            }
        }
    }
}
