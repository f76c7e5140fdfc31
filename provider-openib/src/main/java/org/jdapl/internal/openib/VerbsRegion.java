package org.jdapl.internal.openib;

import org.jdapl.internal.common.device.Registration;
import org.jdapl.internal.common.os.RawMemory;

/** An {@code ibv_mr}. */
final class VerbsRegion extends Registration {
    final int localKey;

    private final VerbsDevice device;
    private final long mr;
    private final int remoteKey;

    VerbsRegion(VerbsDevice device, long mr, long address, long length) {
        super(address, length);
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
    protected void release() {
        // A post that is under way may be copying an inline send, with no key involved.
        device.queues().forEach(queue -> queue.lock().passThrough());
        device.freed(device.verbs.ibv_dereg_mr(mr), "a memory region");
    }
}
