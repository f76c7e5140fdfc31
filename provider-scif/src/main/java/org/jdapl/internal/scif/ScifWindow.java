package org.jdapl.internal.scif;

import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.Binding;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.Window;
import org.jdapl.internal.common.device.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A window. Its memory is never shared with the peer, so this side's responder checks every access. */
final class ScifWindow implements Window {
    /** Held while its memory is accessed. It may be taken with a queue lock. */
    final QueueLock lock = new QueueLock();

    private final ScifDevice device;
    private final int firstKey;
    private @Nullable ScifRegion region;
    private @Nullable ReliablePair pair;
    private int boundKey;
    private int rights;
    private long address;
    private long length;
    private boolean closed;

    ScifWindow(ScifDevice device, int firstKey) {
        this.device = device;
        this.firstKey = firstKey;
    }

    @Override
    public int key() {
        return firstKey;
    }

    /** Carries out a bind or an unbind, and tells whether it could. */
    boolean apply(WorkRequest request, ReliablePair through) {
        lock.lock();
        try {
            region = null;
            if (request.operation() == Operation.BIND && !closed) {
                Binding binding = request.binding();
                region = (ScifRegion) binding.memory();
                pair = through;
                boundKey = request.remoteKey();
                address = request.remoteAddress();
                length = binding.length();
                rights = RemoteRights.of(binding);
            }
            return !closed;
        } finally {
            lock.unlock();
        }
    }

    /** With the lock: returns the region, if the access is allowed. */
    @Nullable
    ScifRegion authorize(int key, ReliablePair through, int right, long start, long bytes) {
        return isBound(key, through) && (rights & right) != 0 && RemoteRights.covers(address, length, start, bytes)
                ? region
                : null;
    }

    /** With the lock: unbinds it for the peer, and tells whether that was the peer's to do. */
    boolean invalidate(int key, ReliablePair through) {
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

    private boolean isBound(int key, ReliablePair through) {
        return region != null && boundKey == key && pair == through;
    }
}
