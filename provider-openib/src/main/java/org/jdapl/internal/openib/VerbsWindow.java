package org.jdapl.internal.openib;

import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.device.Binding;
import org.jdapl.internal.common.device.Window;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.os.RawMemory;

/** An {@code ibv_mw} of type 2, which work requests bind and invalidate. */
final class VerbsWindow implements Window {
    private final VerbsDevice device;
    private final long mw;
    private final int key;
    private volatile boolean closed;

    VerbsWindow(VerbsDevice device, long mw) {
        this.device = device;
        this.mw = mw;
        key = RawMemory.getInt(mw + Abi.Mw.RKEY);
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
        RawMemory.putInt(mw + Abi.Mw.RKEY, newKey);
    }

    @Override
    public void close() {
        closed = true;
        // A post that is under way reads the struct.
        device.queues().forEach(queue -> queue.lock().passThrough());
        device.freed(device.functions.freeWindow(mw), "a memory window");
    }

    /** Writes what a bind adds to an {@code ibv_send_wr}. */
    void writeBind(long wr, WorkRequest bind) {
        Binding binding = bind.binding();
        int access = (binding.grants(Privilege.REMOTE_READ) ? Abi.IBV_ACCESS_REMOTE_READ : 0)
                | (binding.grants(Privilege.REMOTE_WRITE) ? Abi.IBV_ACCESS_REMOTE_WRITE : 0)
                | (binding.grants(Privilege.REMOTE_ATOMIC) ? Abi.IBV_ACCESS_REMOTE_ATOMIC : 0);
        // Soft-RoCE refuses a bind with anything left in this field.
        RawMemory.putInt(wr + Abi.SendWr.IMM_DATA, 0);
        RawMemory.putLong(wr + Abi.SendWr.BIND_MW, mw);
        RawMemory.putInt(wr + Abi.SendWr.BIND_RKEY, bind.remoteKey());
        RawMemory.putLong(wr + Abi.SendWr.BIND_MR, ((VerbsRegion) binding.memory()).mr);
        RawMemory.putLong(wr + Abi.SendWr.BIND_ADDR, bind.remoteAddress());
        RawMemory.putLong(wr + Abi.SendWr.BIND_LENGTH, binding.length());
        RawMemory.putInt(wr + Abi.SendWr.BIND_ACCESS, access);
    }
}
