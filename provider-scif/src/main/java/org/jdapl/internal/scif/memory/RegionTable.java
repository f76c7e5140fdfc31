package org.jdapl.internal.scif.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.KeyTable;
import org.jspecify.annotations.Nullable;

/** This adapter's regions and windows, indexed by key. The table also allocates the keys. */
public final class RegionTable implements PeerSocket.GrantHandler {
    /** The keys that an application can count on. The other slots are slot 0 and those of the connection manager. */
    public static final int MAX_KEYS = KeyTable.SLOTS - 16;

    /** A freed slot is reused only after this many others, so a key recurs only after millions of regions. */
    private static final int QUARANTINED_SLOTS = 1024;

    private static final int GENERATIONS = 1 << KeyTable.GENERATION_BITS;

    private final ScifContext context;

    // These two change under the monitor of this table, and the data path reads them without a lock.
    private final KeyTable<ScifRegion> regions = new KeyTable<>();
    private final KeyTable<ScifWindow> windows = new KeyTable<>();

    @GuardedBy("this")
    private final Queue<Integer> freedKeys = new ArrayDeque<>();

    /** Slot 0 stays empty, so that 0 is never a key. */
    @GuardedBy("this")
    private int nextSlot = 1;

    public RegionTable(ScifContext context) {
        this.context = context;
    }

    public @Nullable ScifRegion find(int key) {
        ScifRegion region = regions.get(key);
        return region != null && region.remoteKey() == key ? region : null;
    }

    @Override
    public void grantAgain(PeerSocket peerSocket, int key) {
        ScifRegion region = find(key);
        if (region != null) {
            region.grantAgain(peerSocket);
        }
    }

    /** Creates a region. The region takes over the file, which peers may map, if there is one. */
    public synchronized ScifRegion add(
            int domainId, long address, long length, int rights, @Nullable RegionFile file, ScifRegion.Origin origin) {
        ScifRegion region =
                new ScifRegion(context, this::remove, domainId, newKey(), address, length, rights, file, origin);
        regions.set(region.remoteKey(), region);
        return region;
    }

    private synchronized void remove(int key) {
        regions.set(key, null);
        freedKeys.add(key);
    }

    /** Returns the window in the slot of a key. The window itself compares the whole key. */
    public @Nullable ScifWindow findWindow(int key) {
        return windows.get(key);
    }

    public synchronized ScifWindow addWindow() {
        ScifWindow window = new ScifWindow(newKey(), this::removeWindow);
        windows.set(window.key(), window);
        return window;
    }

    private synchronized void removeWindow(int key) {
        windows.set(key, null);
        // The slot's next user starts after all the keys that the window may have had.
        freedKeys.add(key | ((1 << DeviceWindow.TAG_BITS) - 1));
    }

    @GuardedBy("this")
    private int newKey() {
        if (nextSlot < KeyTable.SLOTS && freedKeys.size() < QUARANTINED_SLOTS) {
            return (nextSlot++ << KeyTable.GENERATION_BITS)
                    | ThreadLocalRandom.current().nextInt(GENERATIONS);
        }
        Integer old = freedKeys.poll();
        if (old == null) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "an adapter on scif0 has room for " + MAX_KEYS + " memory regions and windows, not counting"
                            + " those that jdapl uses internally; close some");
        }
        return (old & -GENERATIONS) | ((old + 1) & (GENERATIONS - 1));
    }
}
