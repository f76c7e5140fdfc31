package org.jdapl.internal.common.device.work;

import java.util.Arrays;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.RingMath;

/**
 * The slots of a {@link WorkQueue}. Each slot has a {@link PlainRequest} and a {@link WorkRequest}, and its request is in
 * one of them. {@link #get} turns a plain request into the general form, so a device reads the plain form only where
 * speed matters.
 */
public abstract sealed class RequestRing permits WorkQueue {
    private PlainRequest[] plain;
    private WorkRequest[] general;
    private Operation plainOperation = Operation.SEND;
    private int mask;
    private long posted;

    RequestRing(int depth, int maxSegments) {
        // Each kind is allocated in one go, so that neighbouring slots share cache lines.
        plain = new PlainRequest[RingMath.sizeFor(depth)];
        Arrays.setAll(plain, slot -> new PlainRequest());
        link();
        general = new WorkRequest[plain.length];
        Arrays.setAll(general, slot -> new WorkRequest(maxSegments));
    }

    /** Returns how many requests have ever been posted. */
    public final long posted() {
        return posted;
    }

    /** Returns an unfinished request, which is no longer plain afterwards, or a free slot for the owner to fill. */
    public final WorkRequest get(long number) {
        WorkRequest request = general[(int) number & (general.length - 1)];
        PlainRequest brief = plain(number);
        if (brief.length != 0 && number < posted) {
            request.begin(
                    plainOperation,
                    brief.cookie,
                    brief.suppressed ? CompletionFlags.SUPPRESS : CompletionFlags.DEFAULT);
            request.addSegment(brief.memory(), brief.address, brief.length);
            brief.length = 0;
        }
        return request;
    }

    /** Returns the plain form of a request, whose length is 0 if the request is not plain. */
    public final PlainRequest plain(long number) {
        return plain[(int) number & mask];
    }

    /** Says that the plain requests of this queue are receives. */
    protected final void setReceiving() {
        plainOperation = Operation.RECEIVE;
    }

    /** Posts the slot that {@code get(posted())} gave and the owner has filled. */
    protected final void commit() {
        assert isLocked();
        plain(posted++).length = 0;
    }

    protected final void commitPlain(long cookie, Registration memory, long address, int length, boolean suppressed) {
        writePlain(cookie, memory, address, length, suppressed);
        commitWritten();
    }

    /** Posts the slot that {@link #writePlain} has filled. */
    protected final void commitWritten() {
        posted++;
    }

    /** Fills the next free slot with a plain request. */
    protected final void writePlain(long cookie, Registration memory, long address, int length, boolean suppressed) {
        assert isLocked() && length > 0;
        PlainRequest request = plain(posted);
        request.cookie = cookie;
        request.address = address;
        request.length = length;
        request.suppressed = suppressed;
        // Storing a reference costs a GC write barrier, and the reference is usually unchanged.
        if (request.memory != memory) {
            request.memory = memory;
        }
    }

    /** Makes room for more requests, and keeps the slots of those from the oldest on. */
    final void grow(int capacity, long oldest, int maxSegments) {
        if (plain.length < capacity) {
            PlainRequest[] morePlain = new PlainRequest[RingMath.sizeFor(capacity)];
            WorkRequest[] moreGeneral = new WorkRequest[morePlain.length];
            for (long number = oldest; number < oldest + morePlain.length; number++) {
                int slot = (int) number & (morePlain.length - 1);
                boolean kept = number - oldest < plain.length;
                morePlain[slot] = kept ? plain(number) : new PlainRequest();
                moreGeneral[slot] = kept ? general[(int) number & (general.length - 1)] : new WorkRequest(maxSegments);
            }
            plain = morePlain;
            general = moreGeneral;
            link();
        }
    }

    /** For {@code assert} statements. */
    abstract boolean isLocked();

    private void link() {
        mask = plain.length - 1;
        for (int slot = 0; slot < plain.length; slot++) {
            plain[slot].next = plain(slot + 1L);
        }
    }
}
