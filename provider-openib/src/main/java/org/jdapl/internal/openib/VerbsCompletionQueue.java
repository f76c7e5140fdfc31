package org.jdapl.internal.openib;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.device.CompletionQueue;
import org.jdapl.internal.common.device.IntTable;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.Registration;
import org.jdapl.internal.common.os.RawMemory;
import org.jspecify.annotations.Nullable;

/**
 * The {@code ibv_cq}s behind one dispatcher. Each side of a queue pair reserves room for all that it can have under way,
 * so none can overrun. Not every device can resize one, so when room runs out a larger one is added.
 */
final class VerbsCompletionQueue implements CompletionQueue {
    private static final int BATCH = 16;
    private static final int BATCHES_PER_CALL = 64;
    private static final int FIRST_ENTRIES = 255;
    private static final int GROWTH = 4;

    /** The room of one side. */
    record Seat(
            int slot,
            DeviceQueue queue,
            int entries,
            @Nullable VerbsSharedQueue shared) {}

    private final VerbsDevice device;
    private final FunctionTable functions;
    private final QueueLock lock;
    private final CompletionChannel channel;
    private final Chain chain;
    private final ByteBuffer completions = ByteBuffer.allocateDirect(BATCH * Abi.Wc.SIZE);
    private final long completionsAddress = RawMemory.addressOf(completions);
    private final BitSet slots = new BitSet();

    /** The sides that draw on a shared queue, by the number of their queue pair. */
    private final IntTable<ReceiveSide> sharers = new IntTable<>();

    private @Nullable Side[] sides = new Side[4];
    private DeviceQueue[] hardware = {};
    private int watchers;
    private boolean eventPending;
    private boolean failed;
    private boolean closed;

    VerbsCompletionQueue(VerbsDevice device, QueueLock lock) {
        this.device = device;
        this.lock = lock;
        functions = device.functions;
        chain = new Chain();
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
        for (DeviceQueue queue : hardware) {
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
        for (DeviceQueue queue : hardware) {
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
    public void watch(boolean on) {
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
        for (DeviceQueue queue : hardware) {
            device.freed(device.verbs.ibv_destroy_cq(queue.cq), "a completion queue");
        }
        channel.close();
        chain.free();
    }

    /** With the lock: returns the chain, empty. */
    Chain chain() {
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
                    + Arrays.stream(hardware).mapToLong(DeviceQueue::reserved).sum()
                            / ((long) BATCH * BATCHES_PER_CALL);
            while (calls > 0 && progress()) {
                calls--;
            }
            for (Side side : sides) {
                if (side != null) {
                    side.keepIfNeeded(region, memory);
                }
            }
        });
    }

    /** With the control lock, like the three that follow. */
    Seat reserve(int entries, boolean solicitedOnly, @Nullable VerbsSharedQueue shared) {
        DeviceQueue queue = Arrays.stream(hardware)
                .filter(other -> other.solicitedOnly == solicitedOnly && other.hasRoom(entries, shared))
                .findFirst()
                .orElseGet(() -> grow(entries, solicitedOnly));
        int slot = slots.nextClearBit(0);
        slots.set(slot);
        lock.run(() -> queue.reserve(entries, shared));
        return new Seat(slot, queue, entries, shared);
    }

    /** Starts to hand a side its completions. */
    void seat(Side side) {
        lock.run(() -> {
            int slot = side.seat.slot();
            sides = slot < sides.length ? sides : Arrays.copyOf(sides, 2 * slot);
            sides[slot] = side;
            if (side instanceof ReceiveSide receives && receives.shared != null) {
                sharers.put(side.pair.number(), receives);
            }
            side.start();
        });
    }

    void unseat(Side side) {
        lock.run(() -> {
            sides[side.seat.slot()] = null;
            sharers.remove(side.pair.number());
        });
    }

    /** Follows the end of the queue pair, so that no completion of its can be taken for the seat's next holder's. */
    void release(Seat seat) {
        lock.run(() -> {
            drain(seat.queue().cq);
            seat.queue().release(seat.entries(), seat.shared());
        });
        slots.clear(seat.slot());
    }

    private DeviceQueue grow(int needed, boolean solicitedOnly) {
        long last = hardware.length == 0 ? 0 : hardware[hardware.length - 1].entries;
        int entries =
                (int) Math.min(device.maxCompletions, Math.max(FIRST_ENTRIES, Math.max(2L * needed, GROWTH * last)));
        long cq = Verbs.created(
                device.verbs.ibv_create_cq(device.context, entries, 0, channel.address, 0),
                "create a completion queue of " + entries + " entries on " + device.port);
        DeviceQueue queue = new DeviceQueue(cq, entries, solicitedOnly);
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
        for (DeviceQueue queue : hardware) {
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
        for (Side side : sides) {
            if (side != null && side.work.waitsForSolicited()) {
                side.work.solicited();
                return;
            }
        }
    }

    private void dispatch(long completion) {
        long id = RawMemory.getLong(completion + Abi.Wc.WR_ID);
        int status = RawMemory.getInt(completion + Abi.Wc.STATUS);
        if (VerbsSharedQueue.isItsId(id)) {
            dispatchShared(id, status, completion);
            return;
        }
        int slot = Side.slotOf(id);
        Side side = slot < sides.length ? sides[slot] : null;
        if (side != null) {
            side.complete(id, status, completion);
        }
    }

    private void dispatchShared(long id, int status, long completion) {
        VerbsSharedQueue source = device.sharedQueues.get(VerbsSharedQueue.numberIn(id));
        ReceiveSide side = sharers.get(RawMemory.getInt(completion + Abi.Wc.QP_NUM));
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
                dispatch(completionsAddress + (long) i * Abi.Wc.SIZE);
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
