package org.jdapl.internal.common.concurrent;

import static org.testng.Assert.assertEquals;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.testng.annotations.Test;

/** The table against a map. */
public final class ConcurrentIntMapTest {
    @Test
    public void agreesWithAMap() {
        Random random = new Random(1);
        ConcurrentIntMap<Integer> table = new ConcurrentIntMap<>();
        Map<Integer, Integer> model = new TreeMap<>();
        for (int step = 0; step < 2000; step++) {
            int key = random.nextInt(40) - 20;
            assertEquals(table.get(key), model.get(key));
            if (random.nextBoolean()) {
                table.put(key, step);
                model.put(key, step);
            } else {
                table.remove(key);
                model.remove(key);
            }
            assertEquals(
                    table.values().stream().sorted().toList(),
                    model.values().stream().sorted().toList());
        }
    }
}
