package org.jdapl.internal.openib.queue;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.QueueMemory;
import org.jspecify.annotations.Nullable;

/**
 * The {@code ibv_cq}s behind one EVD. Each work queue reserves an entry for every request that it can have outstanding,
 * so no CQ can overrun. Not every device can resize a CQ, so a larger CQ is added when the entries run out.
 */
public final class VerbsCompletionQueue implements CompletionQueue {
    private static final int BATCH = 64;
    private static final int COMPLETION_BYTES = BATCH * VerbsAbi.Wc.SIZE;
    private static final int BATCHES_PER_CALL = 16;
    private static final int FIRST_ENTRIES = 255;
    private static final int GROWTH = 4;

    /**
     * The entries that one work queue has reserved.
     *
     * @param slot the index by which the ids of its work requests name the work queue
     */
    record Reservation(
            int slot,
            HardwareCq hardwareCq,
            int entries,
            @Nullable VerbsSrq srq) {}

    private final LibIbverbs verbs = VerbsLibrary.get();
    private final VerbsDeviceContext device;
    private final QueueRegistry registry;
    private final EpollLoop eventLoop;
    private final ContextOps ops;
    private final QueueLock lock;
    private final CompletionChannel channel;
    private final WorkRequestList wrList;
    private final long completionsAddress;

    /** Holds the list of work requests, the work completions of a poll, and the channel's scratch memory. */
    private final Mapping memory;

    /** The slots that are reserved. */
    private final BitSet slots = new BitSet();

    /** The receive queues that use an SRQ, by their QP number. */
    private final ConcurrentIntMap<VerbsReceiveQueue> srqReceivers = new ConcurrentIntMap<>();

    private @Nullable VerbsWorkQueue[] workQueues = new VerbsWorkQueue[4];
    private HardwareCq[] hardwareCqs = {};
    /** The {@code ibv_cq}, if there is just one and it is an ordinary one, and otherwise 0. */
    private long onlyCq;

    private volatile int lastCqEntries;
    private int asyncProgressRequests;

    /** Whether {@link #sleep} saw an event that has not been taken. The sleeper sets this hint without the lock. */
    private boolean eventPending;

    private boolean failed;
    private boolean closed;

    public VerbsCompletionQueue(VerbsDeviceContext device, QueueLock lock) {
        this.device = device;
        this.lock = lock;
        registry = device.queues();
        eventLoop = device.eventLoop();
        ops = device.ops();
        try (Rollback rollback = new Rollback()) {
            memory = Mapping.anonymous(WorkRequestList.BYTES + COMPLETION_BYTES + CompletionChannel.SCRATCH_BYTES);
            rollback.add(memory::unmap);
            wrList = new WorkRequestList(memory.address(), device.isIwarp());
            completionsAddress = memory.address() + WorkRequestList.BYTES;
            channel = new CompletionChannel(device, lock, completionsAddress + COMPLETION_BYTES);
            rollback.commit();
        }
        registry.addCompletionQueue(this);
    }

    @Override
    public QueueLock lock() {
        return lock;
    }

    @Override
    public boolean progress() {
        assert lock.isHeldByCurrentThread();
        return onlyCq != 0 ? Entries.drain(this, onlyCq) : drainAll();
    }

    private boolean drainAll() {
        boolean moved = false;
        boolean maybeSolicited = false;
        for (HardwareCq queue : hardwareCqs) {
            if (queue.reserved() > 0) {
                boolean found = Entries.drain(this, queue.cq);
                moved |= found;
                maybeSolicited |= queue.solicitedOnly && (found || eventPending);
            }
        }
        if (maybeSolicited) {
            eventPending = false;
            while (takeEvent(true)) {
                moved = true;
            }
        }
        return moved;
    }

    @Override
    public boolean arm() {
        assert lock.isHeldByCurrentThread();
        if (eventPending) {
            eventPending = false;
            takeEvent(false);
        }
        for (HardwareCq queue : hardwareCqs) {
            requestNotification(queue);
        }
        // A completion that arrived before the CQ was armed raises no event.
        return !progress();
    }

    @Override
    public void sleep(long nanos) {
        // The next arm takes the event, so that the system call does not delay this completion.
        if (channel.sleep(nanos)) {
            eventPending = true;
        }
    }

    @Override
    public void wake() {
        assert lock.isHeldByCurrentThread();
        channel.wake();
    }

    @Override
    public void requestAsyncProgress(boolean on) {
        assert lock.isHeldByCurrentThread();
        if (on && asyncProgressRequests == 0) {
            // This may fail, so it comes before the count changes.
            eventLoop.add(channel.fd(), this::onEvent);
            asyncProgressRequests = 1;
            armAndDrain();
        } else if (on) {
            asyncProgressRequests++;
        } else if (--asyncProgressRequests == 0) {
            eventLoop.remove(channel.fd());
        }
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        registry.removeCompletionQueue(this);
        eventLoop.remove(channel.fd());
        for (HardwareCq queue : hardwareCqs) {
            destroy(queue);
        }
        channel.close();
        memory.unmap();
    }

    /** Clears and returns the list in which the work queues of this completion queue build their posts. */
    WorkRequestList emptyWrList() {
        assert lock.isHeldByCurrentThread();
        wrList.clear();
        return wrList;
    }

    /** Returns the list for a post that is written with {@link WorkRequestList#setSingleSend}. */
    WorkRequestList wrList() {
        assert lock.isHeldByCurrentThread();
        return wrList;
    }

    /** Makes progress for an application that may not be polling. */
    void lockAndProgress() {
        assert !lock.isHeldByCurrentThread();
        lock.lock();
        try {
            if (!closed) {
                progress();
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Protects the memory of a deregistered region from the two copies that libibverbs makes without checking a key.
     * The copy for an inline send has ended once this method has the lock. The other copy is scatter-to-CQE, as on
     * mlx5, where a poll copies a small message out of its completion. So this method polls the completions that have
     * arrived, and keeps the memory mapped for the requests that are still outstanding.
     */
    void regionClosed(Registration region, Object regionMemory) {
        assert !lock.isHeldByCurrentThread();
        lock.run(() -> {
            if (closed) {
                return;
            }
            long calls = 1
                    + Arrays.stream(hardwareCqs).mapToLong(HardwareCq::reserved).sum()
                            / ((long) BATCH * BATCHES_PER_CALL);
            while (calls > 0 && progress()) {
                calls--;
            }
            for (VerbsWorkQueue workQueue : workQueues) {
                if (workQueue != null) {
                    workQueue.retainIfInUse(region, regionMemory);
                }
            }
        });
    }

    /** Reserves a slot and entries for a work queue, adding a CQ if none has room. */
    Reservation reserve(int entries, boolean solicitedOnly, @Nullable VerbsSrq srq) {
        Optional<Reservation> inExisting = tryReserve(entries, solicitedOnly, srq, null);
        if (inExisting.isPresent()) {
            return inExisting.get();
        }
        HardwareCq spare = createCq(entries, solicitedOnly);
        Reservation reservation = tryReserve(entries, solicitedOnly, srq, spare).orElseThrow();
        if (reservation.hardwareCq() != spare) {
            // Another thread has made room meanwhile.
            destroy(spare);
        }
        return reservation;
    }

    /** Starts a work queue, and passes its completions to it from now on. */
    void attach(VerbsWorkQueue workQueue) {
        lock.run(() -> {
            int slot = workQueue.slot();
            workQueues = slot < workQueues.length ? workQueues : Arrays.copyOf(workQueues, 2 * slot);
            workQueues[slot] = workQueue;
            if (workQueue instanceof VerbsReceiveQueue receives && receives.srq != null) {
                srqReceivers.put(workQueue.qpNumber(), receives);
            }
            workQueue.start();
        });
    }

    void detach(VerbsWorkQueue workQueue) {
        lock.run(() -> {
            workQueues[workQueue.slot()] = null;
            srqReceivers.remove(workQueue.qpNumber());
        });
    }

    /**
     * Frees the reservation of a QP that has been destroyed. The CQ is drained first, so that the next holder of the
     * slot gets no completion of that QP.
     */
    void release(Reservation reservation) {
        lock.run(() -> {
            drain(reservation.hardwareCq().cq);
            reservation.hardwareCq().release(reservation.entries(), reservation.srq());
            slots.clear(reservation.slot());
        });
    }

    /** Reserves entries in a CQ that has room, or else adds the spare CQ and reserves them there. */
    private Optional<Reservation> tryReserve(
            int entries, boolean solicitedOnly, @Nullable VerbsSrq srq, @Nullable HardwareCq spare) {
        return lock.call(() -> Arrays.stream(hardwareCqs)
                .filter(other -> other.solicitedOnly == solicitedOnly && other.hasRoom(entries, srq))
                .findFirst()
                .or(() -> Optional.ofNullable(spare).map(this::add))
                .map(queue -> {
                    int slot = slots.nextClearBit(0);
                    slots.set(slot);
                    queue.reserve(entries, srq);
                    return new Reservation(slot, queue, entries, srq);
                }));
    }

    private HardwareCq add(HardwareCq queue) {
        hardwareCqs = Arrays.copyOf(hardwareCqs, hardwareCqs.length + 1);
        hardwareCqs[hardwareCqs.length - 1] = queue;
        lastCqEntries = queue.entries;
        onlyCq = hardwareCqs.length == 1 && !queue.solicitedOnly ? queue.cq : 0;
        // A thread may be asleep on the channel already.
        requestNotification(queue);
        return queue;
    }

    /** After a second request, the library of irdma would arm a solicited-only CQ for any completion. */
    private void requestNotification(HardwareCq queue) {
        if (!queue.armed) {
            queue.armed = queue.solicitedOnly;
            ops.requestNotification(
                    queue.cq, queue.solicitedOnly && device.vendor().notifiesOfSolicited());
        }
    }

    private HardwareCq createCq(int needed, boolean solicitedOnly) {
        int entries = (int) Math.min(
                device.maxCqEntries(),
                Math.max(FIRST_ENTRIES, Math.max((long) GROWTH * needed, (long) GROWTH * lastCqEntries)));
        int vector = device.nextCompletionVector();
        long cq = verbs.ibv_create_cq(device.ibvContext(), entries, 0, channel.address(), vector);
        if (cq == 0) {
            // Only the room to grow may be missing, or an interrupt for that vector.
            entries = Math.max(1, needed);
            cq = verbs.ibv_create_cq(device.ibvContext(), entries, 0, channel.address(), 0);
        }
        if (cq == 0) {
            throw device.failures()
                    .creation(
                            Errno.last(),
                            "create a completion queue of " + entries + " entries",
                            QueueMemory.ofCompletionQueue(entries));
        }
        return new HardwareCq(cq, entries, solicitedOnly);
    }

    private void destroy(HardwareCq queue) {
        device.freeAfterQueuePairs(() -> verbs.ibv_destroy_cq(queue.cq), "a completion queue");
    }

    private void onEvent() {
        lock.run(() -> {
            if (!closed) {
                takeEvent(false);
                armAndDrain();
            }
        });
    }

    /**
     * Takes one CQ event, and tells whether there was one. A solicited-only CQ is armed again at once. The completions
     * that arrived before then count as solicited, because a solicited completion among them may have raised no event.
     *
     * @param rearm whether to arm an ordinary CQ again too, because the caller will not and a thread may be asleep
     */
    private boolean takeEvent(boolean rearm) {
        long cq = channel.takeEvent();
        for (HardwareCq queue : hardwareCqs) {
            if (queue.cq == cq && (queue.solicitedOnly || rearm)) {
                queue.armed = false;
                requestNotification(queue);
                drain(cq);
                if (queue.solicitedOnly) {
                    reportSolicited();
                }
            }
        }
        return cq != 0;
    }

    private void reportSolicited() {
        for (VerbsWorkQueue workQueue : workQueues) {
            if (workQueue != null && workQueue.work.waitsForSolicited()) {
                workQueue.work.solicited();
                return;
            }
        }
    }

    /** Handles one or more of the available completions, and returns how many. */
    private int dispatch(long completion, int available) {
        long id = RawMemory.getLong(completion + VerbsAbi.Wc.WR_ID);
        int status = RawMemory.getInt(completion + VerbsAbi.Wc.STATUS);
        if (VerbsSrq.isSrqId(id)) {
            dispatchFromSrq(id, status, completion);
            return 1;
        }
        int slot = VerbsWorkQueue.slotOf(id);
        VerbsWorkQueue workQueue = slot < workQueues.length ? workQueues[slot] : null;
        if (workQueue == null) {
            return 1;
        }
        int count = available > 1 ? workQueue.completePlain(completion, available) : 0;
        if (count == 0) {
            workQueue.complete(id, status, completion);
            return 1;
        }
        return count;
    }

    private void dispatchFromSrq(long id, int status, long completion) {
        VerbsSrq source = registry.srq(VerbsSrq.numberIn(id));
        VerbsReceiveQueue workQueue = srqReceivers.get(RawMemory.getInt(completion + VerbsAbi.Wc.QP_NUM));
        if (source != null && workQueue != null) {
            workQueue.completeFromSrq(source, id, status, completion);
        } else if (source != null) {
            source.complete(id, null);
        }
    }

    private void armAndDrain() {
        if (!arm()) {
            // One call polls a limited number of completions, and the rest raise no event.
            eventLoop.execute(this::pollRemaining);
        }
    }

    private void pollRemaining() {
        lock.run(() -> {
            if (!closed && progress()) {
                eventLoop.execute(this::pollRemaining);
            }
        });
    }

    private boolean drain(long cq) {
        int count = ops.poll(cq, BATCH, completionsAddress);
        if (count == 1) {
            dispatch(completionsAddress, 1);
            return true;
        }
        return count != 0 && drainBatches(cq, count);
    }

    /** Handles the result of a poll, and polls again for as long as full batches come. */
    private boolean drainBatches(long cq, int firstCount) {
        int count = firstCount;
        for (int batches = 1; count > 0; batches++) {
            for (int done = 0; done < count; ) {
                done += dispatch(completionsAddress + (long) done * VerbsAbi.Wc.SIZE, count - done);
            }
            count = count == BATCH && batches < BATCHES_PER_CALL ? ops.poll(cq, BATCH, completionsAddress) : 0;
        }
        if (count < 0 && !failed) {
            failed = true;
            device.reportFailure(EventType.ADAPTER_CATASTROPHIC, "ibv_poll_cq has failed with " + count);
        }
        return firstCount > 0;
    }

    /** The ways into the hot code. See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class Entries extends NotInlined {
        static boolean drain(VerbsCompletionQueue queue, long cq) {
            return queue.drain(cq);
        }
    }
}
