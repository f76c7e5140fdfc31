package org.jdapl.internal.openib;

import org.jdapl.internal.common.device.Registration;
import org.jdapl.internal.common.os.RawMemory;

/** An {@code ibv_mr}. */
final class VerbsRegion extends Registration {
    enum Kind {
        OWN,
        FOREIGN,
        ON_DEMAND,
        /** A part of the domain's region for the whole address space. */
        IMPLICIT
    }

    final int localKey;
    final long mr;

    /** Whether the verbs library may copy from it. A truncated file would be SIGBUS there, and only allocated memory is known to be no file. */
    final boolean inlineable;

    private final VerbsDevice device;

    private final Kind kind;
    private final int remoteKey;

    VerbsRegion(VerbsDevice device, long mr, long address, long length, Kind kind) {
        super(address, length);
        this.kind = kind;
        inlineable = kind == Kind.OWN;
        this.device = device;
        this.mr = mr;
        localKey = RawMemory.getInt(mr + Abi.Mr.LKEY);
        remoteKey = RawMemory.getInt(mr + Abi.Mr.RKEY);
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
