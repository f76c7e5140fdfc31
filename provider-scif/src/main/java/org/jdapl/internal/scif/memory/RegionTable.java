package org.jdapl.internal.scif.memory;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.scif.shm.KeyTable;
import org.jspecify.annotations.Nullable;

/** This adapter's regions and windows, and the keys that they get. */
public final class RegionTable {
    /** What an application can count on. The other slots are the empty one and the handshake's. */
    public static final int MAX_KEYS = KeyTable.SLOTS - 16;

    /** Freed slots wait in line behind this many, so that a key comes again only after millions of regions. */
    private static final int RESTING_SLOTS = 1024;

    private static final int GENERATIONS = 1 << KeyTable.GENERATION_BITS;

    private final KeyTable<ScifRegion> regions = new KeyTable<>();
    private final KeyTable<ScifWindow> windows = new KeyTable<>();
    private final Queue<Integer> freedKeys = new ArrayDeque<>();

    /** Slot 0 stays empty, so that 0 is never a key. */
    private int nextSlot = 1;

    public @Nullable ScifRegion find(int key) {
        ScifRegion region = regions.get(key);
        return region != null && region.key == key ? region : null;
    }

    public synchronized ScifRegion add(IntFunction<ScifRegion> constructor) {
        ScifRegion region = constructor.apply(newKey());
        regions.set(region.key, region);
        return region;
    }

    synchronized void remove(int key) {
        regions.set(key, null);
        freedKeys.add(key);
    }

    /** Returns the window in a key's slot, which compares the whole key. */
    public @Nullable ScifWindow findWindow(int key) {
        return windows.get(key);
    }

    public synchronized ScifWindow addWindow(IntFunction<ScifWindow> constructor) {
        ScifWindow window = constructor.apply(newKey());
        windows.set(window.key(), window);
        return window;
    }

    synchronized void removeWindow(int key) {
        windows.set(key, null);
        // The slot's next user starts after all the keys that the window may have had.
        freedKeys.add(key | ((1 << DeviceWindow.TAG_BITS) - 1));
    }

    private int newKey() {
        if (nextSlot < KeyTable.SLOTS && freedKeys.size() < RESTING_SLOTS) {
            return (nextSlot++ << KeyTable.GENERATION_BITS)
                    | ThreadLocalRandom.current().nextInt(GENERATIONS);
        }
        Integer old = freedKeys.poll();
        if (old == null) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "an adapter on scif0 has room for " + MAX_KEYS
                            + " memory regions and windows besides its own; close some");
        }
        return (old & -GENERATIONS) | ((old + 1) & (GENERATIONS - 1));
    }
}
