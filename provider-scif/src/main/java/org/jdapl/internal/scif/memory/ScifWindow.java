package org.jdapl.internal.scif.memory;

import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.queue.RcQueuePair;
import org.jdapl.internal.scif.shm.AccessFlags;
import org.jspecify.annotations.Nullable;

/** A window. Its memory is never shared with the peer, so this side's responder checks every access. */
public final class ScifWindow implements DeviceWindow {
    /** Held while its memory is accessed. It may be taken with a queue lock. */
    public final QueueLock lock = new QueueLock();

    private final ScifDevice device;
    private final int firstKey;
    private @Nullable ScifRegion region;
    private @Nullable RcQueuePair qp;
    private int boundKey;
    private int rights;
    private long address;
    private long length;
    private boolean closed;

    public ScifWindow(ScifDevice device, int firstKey) {
        this.device = device;
        this.firstKey = firstKey;
    }

    @Override
    public int key() {
        return firstKey;
    }

    /** Carries out a bind or an unbind, and tells whether it could. */
    public boolean apply(WorkRequest request, RcQueuePair through) {
        lock.lock();
        try {
            region = null;
            if (request.operation() == Operation.BIND && !closed) {
                WindowBinding binding = request.binding();
                region = (ScifRegion) binding.memory();
                qp = through;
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

    /** With the lock: returns the region, if the access is allowed. */
    public @Nullable ScifRegion authorize(int key, RcQueuePair through, int right, long start, long bytes) {
        return isBound(key, through) && (rights & right) != 0 && AccessFlags.covers(address, length, start, bytes)
                ? region
                : null;
    }

    /** With the lock: unbinds it for the peer, and tells whether that was the peer's to do. */
    public boolean invalidate(int key, RcQueuePair through) {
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
        device.regions.removeWindow(firstKey);
    }

    private boolean isBound(int key, RcQueuePair through) {
        return region != null && boundKey == key && qp == through;
    }
}
