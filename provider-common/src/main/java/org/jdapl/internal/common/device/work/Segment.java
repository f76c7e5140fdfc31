package org.jdapl.internal.common.device.work;

import org.jspecify.annotations.Nullable;

/** One scatter/gather element of a {@link WorkRequest}. A segment is never empty. */
public sealed class Segment permits WorkRequest {
    private @Nullable Registration registration;
    private long address;
    private long size;

    Segment() {}

    @SuppressWarnings("NullAway") // Only segments that have been set are handed out.
    public final Registration registration() {
        return registration;
    }

    public final long address() {
        return address;
    }

    public final long size() {
        return size;
    }

    final void set(Segment other) {
        set(other.registration(), other.address, other.size);
    }

    final void set(Registration registration, long address, long size) {
        // Storing a reference costs a GC write barrier, and the reference is usually unchanged.
        if (this.registration != registration) {
            this.registration = registration;
        }
        this.address = address;
        this.size = size;
    }
}
