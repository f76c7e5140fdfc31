package org.jdapl.internal.scif.memory;

import java.util.function.IntConsumer;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.scif.shm.AccessFlags;
import org.jspecify.annotations.Nullable;

/** A memory window. Its memory is never shared with the peer, so this side's responder checks every access. */
public final class ScifWindow implements DeviceWindow {
    private final QueueLock lock = new QueueLock();

    private final IntConsumer removeKey;
    private final int firstKey;
    private @Nullable ScifRegion region;
    private @Nullable QueuePair boundThrough;
    private int boundKey;
    private int rights;
    private long address;
    private long length;
    private boolean closed;

    ScifWindow(int firstKey, IntConsumer removeKey) {
        this.removeKey = removeKey;
        this.firstKey = firstKey;
    }

    @Override
    public int key() {
        return firstKey;
    }

    /** Returns the lock that guards the binding, and is held during each access. It may be taken under a queue lock. */
    public QueueLock lock() {
        return lock;
    }

    /** Carries out a bind or an unbind. Returns false if the window is closed. */
    public boolean apply(WorkRequest request, QueuePair through) {
        lock.lock();
        try {
            region = null;
            if (request.operation() == Operation.BIND && !closed) {
                WindowBinding binding = request.binding();
                region = (ScifRegion) binding.memory();
                boundThrough = through;
                boundKey = request.remoteKey();
                address = request.remoteAddress();
                length = binding.length();
                rights = AccessFlags.of(binding);
            }
            return !closed;
        } finally {
            lock.unlock();
        }
    }

    /** Returns the bound region if the access is allowed, and otherwise null. */
    public @Nullable ScifRegion authorize(int key, QueuePair through, int right, long start, long bytes) {
        assert lock.isHeldByCurrentThread();
        return isBound(key, through) && (rights & right) != 0 && AccessFlags.covers(address, length, start, bytes)
                ? region
                : null;
    }

    /** Unbinds the window at the peer's request. Returns false if the peer is not allowed to do that. */
    public boolean invalidate(int key, QueuePair through) {
        assert lock.isHeldByCurrentThread();
        boolean allowed = isBound(key, through);
        if (allowed) {
            region = null;
        }
        return allowed;
    }

    @Override
    public void close() {
        lock.run(() -> {
            closed = true;
            region = null;
        });
        removeKey.accept(firstKey);
    }

    private boolean isBound(int key, QueuePair through) {
        return region != null && boundKey == key && boundThrough == through;
    }
}
