package org.jdapl.internal.common.device.work;

import org.jspecify.annotations.Nullable;

/**
 * The short form of a request. A request is <em>plain</em> if it is a send or a receive on a reliable connection, with
 * one range of memory that is not empty, and with no flag but {@code SUPPRESS}. Nearly all requests are plain, and this
 * form spares them the stores and the cache lines of a {@link WorkRequest}.
 */
public final class PlainRequest {
    long cookie;
    long address;
    int length;
    boolean suppressed;

    @Nullable
    Registration memory;

    @SuppressWarnings("NullAway.Init") // The ring links its slots once they all exist.
    PlainRequest next;

    PlainRequest() {}

    /** Returns the next slot of the ring, which is cheaper than a look-up by number. */
    public PlainRequest next() {
        return next;
    }

    public long cookie() {
        return cookie;
    }

    public long address() {
        return address;
    }

    /** Returns the length, which is 0 if the slot's request is not plain. A finished receive has its message's length. */
    public int length() {
        return length;
    }

    public boolean isSuppressed() {
        return suppressed;
    }

    @SuppressWarnings("NullAway") // A request that is plain has its memory.
    public Registration memory() {
        return memory;
    }

    /** Records the length of the message that has filled this receive, which is about to be reported. */
    public void setReceived(int messageLength) {
        length = messageLength;
    }
}
