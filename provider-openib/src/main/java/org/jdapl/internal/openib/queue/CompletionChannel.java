package org.jdapl.internal.openib.queue;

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

    /** The offset of an int whose low half is {@code events}, and whose high half is {@code revents}. */
    private static final int POLLFD_EVENTS = 4;

    private static final int POLLIN = 1;
    private static final int TIMESPEC = 16;
    private static final int CQ_OUT = 32;
    private static final int CONTEXT_OUT = 40;
    static final int SCRATCH_BYTES = 48;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final LibIbverbs verbs = VerbsLibrary.get();
    private final VerbsDeviceContext device;
    private final QueueLock lock;
    private final long address;
    private final int fd;
    private final long scratch;
    private final EventFd wakeUp;

    /** @param scratch the address of {@link #SCRATCH_BYTES} that stay mapped until the channel is closed */
    CompletionChannel(VerbsDeviceContext device, QueueLock lock, long scratch) {
        this.scratch = scratch;
        this.device = device;
        this.lock = lock;
        try (Rollback rollback = new Rollback()) {
            wakeUp = new EventFd();
            rollback.add(wakeUp::close);
            address = device.failures()
                    .check(verbs.ibv_create_comp_channel(device.ibvContext()), "create a completion channel", 0);
            rollback.add(this::destroy);
            fd = RawMemory.getInt(address + VerbsAbi.CompChannel.FD);
            FileDescriptor.makeNonBlocking(fd);
            rollback.commit();
        }
        watch(0, fd);
        watch(1, wakeUp.number());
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
        RawMemory.putLong(scratch + TIMESPEC, nanos / NANOS_PER_SECOND);
        RawMemory.putLong(scratch + TIMESPEC + Long.BYTES, nanos % NANOS_PER_SECOND);
        if (Libc.get().ppoll(scratch, 2, scratch + TIMESPEC, 0) <= 0) {
            return false;
        }
        if (isReady(1)) {
            wakeUp.clear();
        }
        return isReady(0);
    }

    void wake() {
        wakeUp.signal();
    }

    /** Takes and acknowledges one event. Returns its {@code ibv_cq}, or 0 if there is no event. */
    long takeEvent() {
        assert lock.isHeldByCurrentThread();
        if (verbs.ibv_get_cq_event(address, scratch + CQ_OUT, scratch + CONTEXT_OUT) == 0) {
            verbs.ibv_ack_cq_events(RawMemory.getLong(scratch + CQ_OUT), 1);
            return RawMemory.getLong(scratch + CQ_OUT);
        }
        if (VerbsLibrary.isDeviceRemoved(Errno.last())) {
            // The descriptor now stays ready, so stop polling it. ppoll ignores a negative descriptor.
            watch(0, -1);
            device.eventLoop().remove(fd);
        }
        return 0;
    }

    void close() {
        destroy();
        wakeUp.close();
    }

    private void watch(int index, int descriptor) {
        RawMemory.putInt(scratch + (long) index * POLLFD_BYTES, descriptor);
        RawMemory.putInt(scratch + (long) index * POLLFD_BYTES + POLLFD_EVENTS, POLLIN);
    }

    private boolean isReady(int index) {
        return (RawMemory.getInt(scratch + (long) index * POLLFD_BYTES + POLLFD_EVENTS) >>> Short.SIZE) != 0;
    }

    private void destroy() {
        device.freeAfterQueuePairs(() -> verbs.ibv_destroy_comp_channel(address), "a completion channel");
    }
}
