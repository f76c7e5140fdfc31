package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.scif.shm.KeyTable;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jspecify.annotations.Nullable;

/**
 * The regions that one peer has granted. RDMA works without a mapping, only more slowly. So a grant that meets a
 * shortage is dropped, and the peer is asked for it again later.
 */
final class PeerRegions {
    private static final int ASK_AGAIN_MILLIS = 500;

    private final ScifContext context;
    private final Consumer<ControlMessage> output;

    /** The data path reads this. It changes under the device monitor, and unmapping waits for a grace period. */
    private final KeyTable<PeerMapping> regions = new KeyTable<>();

    @GuardedBy("context")
    private final Set<Integer> missedKeys = new LinkedHashSet<>();

    /** The regions that have left the table, and await a grace period. */
    @GuardedBy("context")
    private final List<PeerMapping> removed = new ArrayList<>();

    @GuardedBy("context")
    private boolean askScheduled;

    @GuardedBy("context")
    private boolean warned;

    PeerRegions(ScifContext context, Consumer<ControlMessage> output) {
        this.context = context;
        this.output = output;
    }

    @Nullable
    PeerMapping get(int key) {
        return regions.get(key);
    }

    void grant(ControlSocket.Packet packet, Object peer) {
        ControlMessage grant = packet.message();
        synchronized (context) {
            try {
                context.regionThrottle()
                        .attempt(() -> replace(
                                grant.key(),
                                new PeerMapping(
                                        grant.key(),
                                        grant.domainId(),
                                        grant.rights(),
                                        grant.regionAddress(),
                                        grant.regionLength(),
                                        packet.requireFile())));
                if (missedKeys.remove(grant.key())) {
                    askForOne();
                }
                warned &= !missedKeys.isEmpty();
            } catch (DatException e) {
                if (!warned) {
                    context.log()
                            .warn("RDMA to a region of " + peer
                                    + " takes the slow path, because the region cannot be mapped into this process: "
                                    + e.getMessage());
                }
                if (e.type() == ReturnType.INSUFFICIENT_RESOURCES && missedKeys.size() < KeyTable.SLOTS) {
                    warned = true;
                    // The key goes last, so that one region which never fits does not keep out the others.
                    missedKeys.remove(grant.key());
                    missedKeys.add(grant.key());
                    askLater();
                }
            }
        }
    }

    void revoke(int key) {
        synchronized (context) {
            if (missedKeys.remove(key)) {
                askLater();
            }
            PeerMapping region = regions.get(key);
            if (region != null && region.key() == key) {
                replace(key, null);
            }
        }
    }

    /** Removes the regions that the peer has closed, without waiting for the messages that say so. */
    void removeClosed() {
        regions.values().stream().filter(region -> !region.isOpen()).forEach(region -> replace(region.key(), null));
    }

    /** Unmaps the regions that have been removed since the last call, after one grace period for all. */
    void unmapRemoved() {
        synchronized (context) {
            if (!removed.isEmpty()) {
                unmapAfterGracePeriod();
            }
        }
    }

    /** Unmaps every region. This always includes a grace period. */
    void close() {
        synchronized (context) {
            missedKeys.clear();
            removed.addAll(regions.clear());
            unmapAfterGracePeriod();
        }
    }

    @GuardedBy("context")
    private void askLater() {
        if (!askScheduled) {
            askScheduled = true;
            context.timer().repeat(ASK_AGAIN_MILLIS, ASK_AGAIN_MILLIS, () -> {
                synchronized (context) {
                    askScheduled = false;
                    askForOne();
                    return true;
                }
            });
        }
    }

    @GuardedBy("context")
    private void askForOne() {
        if (!missedKeys.isEmpty()) {
            output.accept(ControlMessage.grantAgain(missedKeys.iterator().next()));
        }
    }

    private void replace(int key, @Nullable PeerMapping region) {
        synchronized (context) {
            PeerMapping old = regions.set(key, region);
            if (old != null) {
                removed.add(old);
            }
        }
    }

    @GuardedBy("context")
    private void unmapAfterGracePeriod() {
        context.awaitGracePeriod();
        context.unmapper().unmap(List.copyOf(removed));
        removed.clear();
    }
}
