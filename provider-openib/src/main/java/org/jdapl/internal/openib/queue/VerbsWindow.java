package org.jdapl.internal.openib.queue;

import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.VerbsDevice;
import org.jdapl.internal.openib.ffi.VerbsAbi;

/** An {@code ibv_mw} of type 2, which work requests bind and invalidate. */
public final class VerbsWindow implements DeviceWindow {
    private final VerbsDevice device;
    private final long mw;
    private final int key;
    private volatile boolean closed;

    public VerbsWindow(VerbsDevice device, long mw) {
        this.device = device;
        this.mw = mw;
        key = RawMemory.getInt(mw + VerbsAbi.Mw.RKEY);
    }

    @Override
    public int key() {
        return key;
    }

    /** If not, its struct lasts until the caller lets go of its queue lock. */
    boolean isClosed() {
        return closed;
    }

    /** Follows the posting of a bind. The next one names the window by the key in its struct. */
    void boundAs(int newKey) {
        RawMemory.putInt(mw + VerbsAbi.Mw.RKEY, newKey);
    }

    @Override
    public void close() {
        closed = true;
        // A post that is under way reads the struct.
        device.queues().forEach(queue -> queue.lock().awaitCurrentHolder());
        device.freed(device.functions.freeWindow(mw), "a memory window");
    }

    /** Writes what a bind adds to an {@code ibv_send_wr}. */
    void writeBind(long wr, WorkRequest bind) {
        WindowBinding binding = bind.binding();
        int access = (binding.grants(Privilege.REMOTE_READ) ? VerbsAbi.IBV_ACCESS_REMOTE_READ : 0)
                | (binding.grants(Privilege.REMOTE_WRITE) ? VerbsAbi.IBV_ACCESS_REMOTE_WRITE : 0)
                | (binding.grants(Privilege.REMOTE_ATOMIC) ? VerbsAbi.IBV_ACCESS_REMOTE_ATOMIC : 0);
        // Soft-RoCE refuses a bind with anything left in this field.
        RawMemory.putInt(wr + VerbsAbi.SendWr.IMM_DATA, 0);
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_MW, mw);
        RawMemory.putInt(wr + VerbsAbi.SendWr.BIND_RKEY, bind.remoteKey());
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_MR, ((VerbsRegion) binding.memory()).mr);
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_ADDR, bind.remoteAddress());
        RawMemory.putLong(wr + VerbsAbi.SendWr.BIND_LENGTH, binding.length());
        RawMemory.putInt(wr + VerbsAbi.SendWr.BIND_ACCESS, access);
    }
}
