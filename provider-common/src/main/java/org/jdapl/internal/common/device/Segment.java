package org.jdapl.internal.common.device;

import org.jspecify.annotations.Nullable;

/** One piece of the local memory of a {@link WorkRequest}. It is never empty. */
public final class Segment {
    private @Nullable Registration registration;
    private long address;
    private long length;

    Segment() {}

    @SuppressWarnings("NullAway") // Only segments that have been set are handed out.
    public Registration registration() {
        return registration;
    }

    public long address() {
        return address;
    }

    public long length() {
        return length;
    }

    void set(Registration registration, long address, long length) {
        // Storing a reference costs a collector's barrier, and it is usually the same one.
        if (this.registration != registration) {
            this.registration = registration;
        }
        this.address = address;
        this.length = length;
    }
}
