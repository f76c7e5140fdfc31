package org.jdapl.internal.openib;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.device.CompletionQueue;
import org.jdapl.internal.common.device.QueueLock;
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
    record Seat(int slot, long cq, int entries) {}

    private static final class Hardware {
        final long cq;
        final int entries;
        int reserved;

        Hardware(long cq, int entries) {
            this.cq = cq;
            this.entries = entries;
        }
    }

    private final VerbsDevice device;
    private final FunctionTable functions;
    private final QueueLock lock;
    private final CompletionChannel channel;
    private final Chain chain;
    private final ByteBuffer completions = ByteBuffer.allocateDirect(BATCH * Abi.Wc.SIZE);
    private final long completionsAddress = RawMemory.addressOf(completions);
    private final BitSet slots = new BitSet();
    private @Nullable Side[] sides = new Side[4];
    private Hardware[] hardware = {};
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
        for (Hardware queue : hardware) {
            if (queue.reserved > 0) {
                moved |= drain(queue.cq);
            }
        }
        return moved;
    }

    @Override
    public boolean arm() {
        if (eventPending) {
            eventPending = false;
            channel.takeEvent();
        }
        for (Hardware queue : hardware) {
            functions.requestNotification(queue.cq);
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
        for (Hardware queue : hardware) {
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
    void settle(Object memory) {
        lock.run(() -> {
            long calls = 1
                    + Arrays.stream(hardware).mapToLong(queue -> queue.reserved).sum()
                            / ((long) BATCH * BATCHES_PER_CALL);
            while (calls > 0 && progress()) {
                calls--;
            }
            for (Side side : sides) {
                if (side != null) {
                    side.keepIfNeeded(memory);
                }
            }
        });
    }

    /** With the control lock, like the three that follow. */
    Seat reserve(int entries) {
        Hardware queue = Arrays.stream(hardware)
                .filter(other -> other.entries - other.reserved >= entries)
                .findFirst()
                .orElseGet(() -> grow(entries));
        int slot = slots.nextClearBit(0);
        slots.set(slot);
        lock.run(() -> queue.reserved += entries);
        return new Seat(slot, queue.cq, entries);
    }

    /** Starts to hand a side its completions. */
    void seat(Side side) {
        lock.run(() -> {
            int slot = side.seat.slot();
            sides = slot < sides.length ? sides : Arrays.copyOf(sides, 2 * slot);
            sides[slot] = side;
            side.start();
        });
    }

    void unseat(Side side) {
        lock.run(() -> sides[side.seat.slot()] = null);
    }

    /** Follows the end of the queue pair, so that no completion of its can be taken for the seat's next holder's. */
    void release(Seat seat) {
        lock.run(() -> {
            for (Hardware queue : hardware) {
                if (queue.cq == seat.cq()) {
                    drain(queue.cq);
                    queue.reserved -= seat.entries();
                }
            }
        });
        slots.clear(seat.slot());
    }

    private Hardware grow(int needed) {
        long last = hardware.length == 0 ? 0 : hardware[hardware.length - 1].entries;
        int entries =
                (int) Math.min(device.maxCompletions, Math.max(FIRST_ENTRIES, Math.max(2L * needed, GROWTH * last)));
        long cq = Verbs.created(
                device.verbs.ibv_create_cq(device.context, entries, 0, channel.address, 0),
                "create a completion queue of " + entries + " entries on " + device.port);
        Hardware queue = new Hardware(cq, entries);
        lock.run(() -> {
            hardware = Arrays.copyOf(hardware, hardware.length + 1);
            hardware[hardware.length - 1] = queue;
            // A thread may be asleep on the channel already.
            functions.requestNotification(cq);
        });
        return queue;
    }

    private void onEvent() {
        lock.run(() -> {
            if (!closed) {
                channel.takeEvent();
                armUntilQuiet();
            }
        });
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
                long completion = completionsAddress + (long) i * Abi.Wc.SIZE;
                long id = RawMemory.getLong(completion + Abi.Wc.WR_ID);
                int slot = Side.slotOf(id);
                Side side = slot < sides.length ? sides[slot] : null;
                if (side != null) {
                    side.complete(id, RawMemory.getInt(completion + Abi.Wc.STATUS), completion);
                }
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
