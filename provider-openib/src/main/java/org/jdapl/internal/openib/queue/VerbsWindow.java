package org.jdapl.internal.openib.queue;

import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_mw} of type 2, which work requests bind and invalidate. */
public final class VerbsWindow implements DeviceWindow {
    static final String CLOSED = "the window or its region was closed before the device took the request";

    private final VerbsDeviceContext device;
    private final long mw;
    private final int key;
    private volatile boolean closed;

    public VerbsWindow(VerbsDeviceContext device, long mw) {
        this.device = device;
        this.mw = mw;
        key = RawMemory.getInt(mw + VerbsAbi.Mw.RKEY);
    }

    static boolean isChangedBy(Operation operation) {
        return operation == Operation.BIND || operation == Operation.UNBIND;
    }

    /** Returns the window of a bind or an unbind. It is null for any other request, and for an unbind of no window. */
    static @Nullable VerbsWindow of(WorkRequest request) {
        return isChangedBy(request.operation())
                ? (VerbsWindow) request.binding().window()
                : null;
    }

    @Override
    public int key() {
        return key;
    }

    /** If this returns false, the {@code ibv_mw} stays valid until the caller releases its queue lock. */
    boolean isClosed() {
        return closed;
    }

    /**
     * Records the key of a bind that has been posted, because the next bind names the window by the key in its struct.
     */
    void boundAs(int newKey) {
        RawMemory.putInt(mw + VerbsAbi.Mw.RKEY, newKey);
    }

    @Override
    public void close() {
        closed = true;
        // A post that is under way may still read the struct.
        device.queues().awaitGracePeriod();
        device.warnIfNotFreed(device.ops().freeWindow(mw), "a memory window");
    }

    /** Writes the members of an {@code ibv_send_wr} that belong to a bind. */
    void writeBind(long wr, WorkRequest bind) {
        WindowBinding binding = bind.binding();
        int access = (binding.grants(Privilege.REMOTE_READ) ? VerbsAbi.IBV_ACCESS_REMOTE_READ : 0)
                | (binding.grants(Privilege.REMOTE_WRITE) ? VerbsAbi.IBV_ACCESS_REMOTE_WRITE : 0)
                | (binding.grants(Privilege.REMOTE_ATOMIC) ? VerbsAbi.IBV_ACCESS_REMOTE_ATOMIC : 0);
        // Soft-RoCE fails a bind if an earlier request has left a value in this member.
        RawMemory.putInt(wr + VerbsAbi.SendWr.IMM_DATA, 0);
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_MW, mw);
        RawMemory.putInt(wr + VerbsAbi.SendWr.BIND_RKEY, bind.remoteKey());
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_MR, ((VerbsRegion) binding.memory()).mr);
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_ADDR, bind.remoteAddress());
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_LENGTH, binding.length());
        RawMemory.putInt(wr + VerbsAbi.SendWr.BIND_ACCESS, access);
    }
}
