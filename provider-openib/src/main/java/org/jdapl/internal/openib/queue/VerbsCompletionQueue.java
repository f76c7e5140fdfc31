package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.openib.VerbsDevice;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jspecify.annotations.Nullable;

/**
 * The {@code ibv_cq}s behind one dispatcher. Each side of a queue pair reserves room for all that it can have under way,
 * so none can overrun. Not every device can resize one, so when room runs out a larger one is added.
 */
public final class VerbsCompletionQueue implements CompletionQueue {
    private static final int BATCH = 16;
    private static final int BATCHES_PER_CALL = 64;
    private static final int FIRST_ENTRIES = 255;
    private static final int GROWTH = 4;

    /** The room of one side. */
    record Reservation(
            int slot,
            HardwareCq queue,
            int entries,
            @Nullable VerbsSrq shared) {}

    private final VerbsDevice device;
    private final ContextOps functions;
    private final QueueLock lock;
    private final CompletionChannel channel;
    private final WorkRequestList chain;
    private final ByteBuffer completions = ByteBuffer.allocateDirect(BATCH * VerbsAbi.Wc.SIZE);
    private final long completionsAddress = RawMemory.addressOf(completions);
    private final BitSet slots = new BitSet();

    /** The sides that draw on a shared queue, by the number of their queue pair. */
    private final ConcurrentIntMap<VerbsReceiveQueue> sharers = new ConcurrentIntMap<>();

    private @Nullable VerbsWorkQueue[] sides = new VerbsWorkQueue[4];
    private HardwareCq[] hardware = {};
    private int watchers;
    private boolean eventPending;
    private boolean failed;
    private boolean closed;

    public VerbsCompletionQueue(VerbsDevice device, QueueLock lock) {
        this.device = device;
        this.lock = lock;
        functions = device.functions;
        chain = new WorkRequestList();
        channel = new CompletionChannel(device);
    }

    @Override
    public QueueLock lock() {
        return lock;
    }

    @Override
    public boolean progress() {
        boolean moved = false;
        boolean maybeSolicited = false;
        for (HardwareCq queue : hardware) {
            if (queue.reserved() > 0) {
                boolean found = drain(queue.cq);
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
        if (eventPending) {
            eventPending = false;
            takeEvent(false);
        }
        for (HardwareCq queue : hardware) {
            functions.requestNotification(queue.cq, queue.solicitedOnly);
        }
        // What came before the request raises no event.
        return !progress();
    }

    @Override
    public void sleep(long nanos) {
        // The event is left for the next sleep, so that taking it does not delay this completion.
        if (channel.sleep(nanos)) {
            eventPending = true;
        }
    }

    @Override
    public void wake() {
        channel.wake();
    }

    @Override
    public void requestAsyncProgress(boolean on) {
        watchers += on ? 1 : -1;
        if (on && watchers == 1) {
            device.poller.add(channel.fd, this::onEvent);
            armUntilQuiet();
        } else if (watchers == 0) {
            device.poller.remove(channel.fd);
        }
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        device.remove(this);
        device.poller.remove(channel.fd);
        for (HardwareCq queue : hardware) {
            device.freed(device.verbs.ibv_destroy_cq(queue.cq), "a completion queue");
        }
        channel.close();
        chain.free();
    }

    /** With the lock: returns the chain, empty. */
    WorkRequestList chain() {
        chain.clear();
        return chain;
    }

    /** Without the lock: makes progress for an application that may not be polling. */
    void catchUp() {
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
     * Without the lock: deals with memory whose keys have been revoked. The library copies with no key for an inline send,
     * which has ended once we have the lock, and for a small message that came inside its completion, as on mlx5. Those
     * that have come are copied now, and the memory is kept for those that still may.
     */
    void settle(Registration region, Object memory) {
        lock.run(() -> {
            long calls = 1
                    + Arrays.stream(hardware).mapToLong(HardwareCq::reserved).sum() / ((long) BATCH * BATCHES_PER_CALL);
            while (calls > 0 && progress()) {
                calls--;
            }
            for (VerbsWorkQueue side : sides) {
                if (side != null) {
                    side.keepIfNeeded(region, memory);
                }
            }
        });
    }

    /** With the control lock, like the three that follow. */
    Reservation reserve(int entries, boolean solicitedOnly, @Nullable VerbsSrq shared) {
        HardwareCq queue = Arrays.stream(hardware)
                .filter(other -> other.solicitedOnly == solicitedOnly && other.hasRoom(entries, shared))
                .findFirst()
                .orElseGet(() -> grow(entries, solicitedOnly));
        int slot = slots.nextClearBit(0);
        slots.set(slot);
        lock.run(() -> queue.reserve(entries, shared));
        return new Reservation(slot, queue, entries, shared);
    }

    /** Starts to hand a side its completions. */
    void seat(VerbsWorkQueue side) {
        lock.run(() -> {
            int slot = side.seat.slot();
            sides = slot < sides.length ? sides : Arrays.copyOf(sides, 2 * slot);
            sides[slot] = side;
            if (side instanceof VerbsReceiveQueue receives && receives.shared != null) {
                sharers.put(side.pair.number(), receives);
            }
            side.start();
        });
    }

    void unseat(VerbsWorkQueue side) {
        lock.run(() -> {
            sides[side.seat.slot()] = null;
            sharers.remove(side.pair.number());
        });
    }

    /** Follows the end of the queue pair, so that no completion of its can be taken for the seat's next holder's. */
    void release(Reservation seat) {
        lock.run(() -> {
            drain(seat.queue().cq);
            seat.queue().release(seat.entries(), seat.shared());
        });
        slots.clear(seat.slot());
    }

    private HardwareCq grow(int needed, boolean solicitedOnly) {
        long last = hardware.length == 0 ? 0 : hardware[hardware.length - 1].entries;
        int entries =
                (int) Math.min(device.maxCompletions, Math.max(FIRST_ENTRIES, Math.max(2L * needed, GROWTH * last)));
        long cq = VerbsLibrary.created(
                device.verbs.ibv_create_cq(device.context, entries, 0, channel.address, 0),
                "create a completion queue of " + entries + " entries on " + device.port);
        HardwareCq queue = new HardwareCq(cq, entries, solicitedOnly);
        lock.run(() -> {
            hardware = Arrays.copyOf(hardware, hardware.length + 1);
            hardware[hardware.length - 1] = queue;
            // A thread may be asleep on the channel already.
            functions.requestNotification(cq, solicitedOnly);
        });
        return queue;
    }

    private void onEvent() {
        lock.run(() -> {
            if (!closed) {
                takeEvent(false);
                armUntilQuiet();
            }
        });
    }

    /**
     * Takes an event, if there is one, and tells that. A queue for solicited events is armed again at once, and what has
     * come up to then counts as solicited, since some of it may have raised no event.
     *
     * @param rearm whether other queues need that too, because the caller will not arm them, and a thread may be asleep
     */
    private boolean takeEvent(boolean rearm) {
        long cq = channel.takeEvent();
        for (HardwareCq queue : hardware) {
            if (queue.cq == cq && (queue.solicitedOnly || rearm)) {
                functions.requestNotification(cq, queue.solicitedOnly);
                drain(cq);
                if (queue.solicitedOnly) {
                    reportSolicited();
                }
            }
        }
        return cq != 0;
    }

    private void reportSolicited() {
        for (VerbsWorkQueue side : sides) {
            if (side != null && side.work.waitsForSolicited()) {
                side.work.solicited();
                return;
            }
        }
    }

    private void dispatch(long completion) {
        long id = RawMemory.getLong(completion + VerbsAbi.Wc.WR_ID);
        int status = RawMemory.getInt(completion + VerbsAbi.Wc.STATUS);
        if (VerbsSrq.isItsId(id)) {
            dispatchShared(id, status, completion);
            return;
        }
        int slot = VerbsWorkQueue.slotOf(id);
        VerbsWorkQueue side = slot < sides.length ? sides[slot] : null;
        if (side != null) {
            side.complete(id, status, completion);
        }
    }

    private void dispatchShared(long id, int status, long completion) {
        VerbsSrq source = device.sharedQueues.get(VerbsSrq.numberIn(id));
        VerbsReceiveQueue side = sharers.get(RawMemory.getInt(completion + VerbsAbi.Wc.QP_NUM));
        if (source != null && side != null) {
            side.completeShared(source, id, status, completion);
        } else if (source != null) {
            source.completed(id, null);
        }
    }

    private void armUntilQuiet() {
        if (!arm()) {
            // A call polls only so much, and what it leaves raises no event.
            device.poller.execute(this::pollLeftovers);
        }
    }

    private void pollLeftovers() {
        lock.run(() -> {
            if (!closed && progress()) {
                device.poller.execute(this::pollLeftovers);
            }
        });
    }

    private boolean drain(long cq) {
        int total = 0;
        int count;
        do {
            count = functions.poll(cq, BATCH, completionsAddress);
            for (int i = 0; i < count; i++) {
                dispatch(completionsAddress + (long) i * VerbsAbi.Wc.SIZE);
            }
            total += Math.max(count, 0);
        } while (count == BATCH && total < BATCH * BATCHES_PER_CALL);
        if (count < 0 && !failed) {
            failed = true;
            device.fail(EventType.ADAPTER_CATASTROPHIC, "a completion queue cannot be polled");
        }
        return total > 0;
    }
}
