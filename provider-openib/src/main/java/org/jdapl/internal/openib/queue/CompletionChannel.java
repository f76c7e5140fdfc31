package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.io.EventFd;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** An {@code ibv_comp_channel}, on which one thread can sleep until a CQ event or a wake-up. */
final class CompletionChannel {
    // The scratch memory holds two struct pollfd, a struct timespec, and the two results of ibv_get_cq_event.
    private static final int POLLFD_BYTES = 8;
    private static final int POLLFD_EVENTS = 4;
    private static final int POLLFD_REVENTS = 6;
    private static final short POLLIN = 1;
    private static final int TIMESPEC = 16;
    private static final int CQ_OUT = 32;
    private static final int CONTEXT_OUT = 40;
    private static final int SCRATCH_BYTES = 48;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final LibIbverbs verbs = VerbsLibrary.get();
    private final VerbsDeviceContext device;
    private final QueueLock lock;
    private final long address;
    private final int fd;
    private final ByteBuffer scratch = ByteBuffer.allocateDirect(SCRATCH_BYTES).order(ByteOrder.nativeOrder());
    private final long scratchAddress = RawMemory.addressOf(scratch);
    private final EventFd wakeUp;

    CompletionChannel(VerbsDeviceContext device, QueueLock lock) {
        this.device = device;
        this.lock = lock;
        try (Rollback rollback = new Rollback()) {
            wakeUp = new EventFd();
            rollback.add(wakeUp::close);
            address = VerbsLibrary.checkPointer(
                    verbs.ibv_create_comp_channel(device.ibvContext()),
                    "create a completion channel on " + device.port());
            rollback.commit();
        }
        fd = RawMemory.getInt(address + VerbsAbi.CompChannel.FD);
        FileDescriptor.makeNonBlocking(fd);
        scratch.putInt(0, fd).putShort(POLLFD_EVENTS, POLLIN);
        scratch.putInt(POLLFD_BYTES, wakeUp.number()).putShort(POLLFD_BYTES + POLLFD_EVENTS, POLLIN);
    }

    long address() {
        return address;
    }

    int fd() {
        return fd;
    }

    /** Sleeps, and tells whether the channel has an event. Only one thread may sleep at a time. */
    boolean sleep(long nanos) {
        Backoff.assertMaySleep();
        scratch.putLong(TIMESPEC, nanos / NANOS_PER_SECOND).putLong(TIMESPEC + Long.BYTES, nanos % NANOS_PER_SECOND);
        if (Libc.get().ppoll(scratchAddress, 2, scratchAddress + TIMESPEC, 0) <= 0) {
            return false;
        }
        if (scratch.getShort(POLLFD_BYTES + POLLFD_REVENTS) != 0) {
            wakeUp.clear();
        }
        return scratch.getShort(POLLFD_REVENTS) != 0;
    }

    void wake() {
        wakeUp.signal();
    }

    /** Takes and acknowledges one event. Returns its {@code ibv_cq}, or 0 if there is no event. */
    long takeEvent() {
        assert lock.isHeldByCurrentThread();
        if (verbs.ibv_get_cq_event(address, scratchAddress + CQ_OUT, scratchAddress + CONTEXT_OUT) == 0) {
            verbs.ibv_ack_cq_events(scratch.getLong(CQ_OUT), 1);
            return scratch.getLong(CQ_OUT);
        }
        if (VerbsLibrary.isDeviceRemoved(Errno.last())) {
            // The descriptor now stays ready, so stop polling it. ppoll ignores a negative descriptor.
            scratch.putInt(0, -1);
            device.eventLoop().remove(fd);
        }
        return 0;
    }

    void close() {
        device.warnIfNotFreed(verbs.ibv_destroy_comp_channel(address), "a completion channel");
        wakeUp.close();
    }
}
