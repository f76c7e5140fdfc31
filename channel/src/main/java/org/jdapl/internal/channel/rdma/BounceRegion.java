package org.jdapl.internal.channel.rdma;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jspecify.annotations.Nullable;

/** A bounce buffer that is allocated at its first use, since most channels need none. */
final class BounceRegion {
    private final ProtectionZone zone;
    private final Privilege[] privileges;
    private final ReentrantLock allocating = new ReentrantLock();
    private volatile @Nullable LocalMemoryRegion region;
    private volatile @Nullable ByteBuffer bytes;

    BounceRegion(ProtectionZone zone, Privilege... privileges) {
        this.zone = zone;
        this.privileges = privileges;
    }

    /** The first call may wait, so it must not come from the handler of events. */
    LocalMemoryRegion region() {
        LocalMemoryRegion known = region;
        return known != null ? known : allocate();
    }

    /** Returns a view of the {@link #region}, which has been allocated. */
    ByteBuffer bytes() {
        return Objects.requireNonNull(bytes);
    }

    private LocalMemoryRegion allocate() {
        allocating.lock();
        try {
            LocalMemoryRegion known = region;
            if (known == null) {
                known = zone.allocate(Exposures.BOUNCE_BYTES, privileges);
                bytes = known.view(0, Exposures.BOUNCE_BYTES);
                region = known;
            }
            return known;
        } finally {
            allocating.unlock();
        }
    }
}
