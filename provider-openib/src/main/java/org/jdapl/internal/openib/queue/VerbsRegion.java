package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.openib.VerbsDevice;
import org.jdapl.internal.openib.ffi.VerbsAbi;

/** An {@code ibv_mr}. */
public final class VerbsRegion extends Registration {
    public enum Kind {
        OWN,
        FOREIGN,
        ON_DEMAND,
        /** A part of the domain's region for the whole address space. */
        IMPLICIT
    }

    public final int localKey;
    final long mr;

    /** Whether the verbs library may copy from it. A truncated file would be SIGBUS there, and only allocated memory is known to be no file. */
    final boolean inlineable;

    private final VerbsDevice device;

    private final Kind kind;
    private final int remoteKey;

    public VerbsRegion(VerbsDevice device, long mr, long address, long length, Kind kind) {
        super(address, length);
        this.kind = kind;
        inlineable = kind == Kind.OWN;
        this.device = device;
        this.mr = mr;
        localKey = RawMemory.getInt(mr + VerbsAbi.Mr.LKEY);
        remoteKey = RawMemory.getInt(mr + VerbsAbi.Mr.RKEY);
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
    protected void release(Object memory) {
        if (kind != Kind.IMPLICIT) {
            device.freed(device.verbs.ibv_dereg_mr(mr), "a memory region");
        }
        device.queues().forEach(queue -> queue.settle(this, memory));
        device.sharedQueues.values().forEach(queue -> queue.keepIfNeeded(this, memory));
    }
}
