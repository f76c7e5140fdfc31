package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** An {@code ibv_mr}. */
public final class VerbsRegion extends Registration {
    public enum Kind {
        /** Pinned memory that the library allocated. */
        OWN,
        /** Pinned memory of the application, which may be a mapped file. */
        FOREIGN,
        /** Like {@code FOREIGN}, and peers may write it. */
        FOREIGN_TARGET,
        /** Memory that the device pages on demand. */
        ON_DEMAND,
        /** A part of the protection domain's region for the whole address space. */
        IMPLICIT,
        /** A dma-buf or peer memory. */
        DEVICE
    }

    final int lkey;
    final long mr;

    /**
     * Whether libibverbs may copy from this region for an inline send. A copy from a truncated file would raise SIGBUS,
     * and only allocated memory is known not to be a file.
     */
    final boolean inlineable;

    private final VerbsDeviceContext device;
    private final long pd;
    private final Kind kind;
    private final int remoteKey;

    /** Whether the region is closed, and the completions that had arrived by then have been polled. */
    volatile boolean released;

    public VerbsRegion(VerbsDeviceContext device, long pd, long mr, long address, long length, Kind kind) {
        super(address, length);
        this.kind = kind;
        inlineable = kind == Kind.OWN;
        this.device = device;
        this.pd = pd;
        this.mr = mr;
        lkey = RawMemory.getInt(mr + VerbsAbi.Mr.LKEY);
        remoteKey = RawMemory.getInt(mr + VerbsAbi.Mr.RKEY);
    }

    public int lkey() {
        return lkey;
    }

    @Override
    public int remoteKey() {
        return remoteKey;
    }

    @Override
    public boolean isOnDemand() {
        return kind == Kind.ON_DEMAND || kind == Kind.IMPLICIT;
    }

    @Override
    public boolean isDeviceMemory() {
        return kind == Kind.DEVICE;
    }

    @Override
    protected void release(Object memory) {
        if (kind != Kind.IMPLICIT) {
            device.warnIfNotFreed(VerbsLibrary.get().ibv_dereg_mr(mr), "a memory region");
        }
        // Allocated memory needs no wait, because its close maps new pages over those that a late write would reach.
        if (kind == Kind.FOREIGN_TARGET) {
            device.awaitPeersWrites(pd);
        }
        device.queues().regionClosed(this, memory);
        released = true;
    }
}
