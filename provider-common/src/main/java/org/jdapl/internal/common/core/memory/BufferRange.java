package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.util.Set;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.ArenaWatch;
import org.jdapl.internal.common.core.base.Checks;
import org.jspecify.annotations.Nullable;

/** A range of a direct buffer that may be registered with the given privileges. */
record BufferRange(ByteBuffer buffer, @Nullable ArenaWatch arena, Set<Privilege> privileges, int start, int end) {
    /** Checks a range. This must run on the application's thread, to which the buffer's arena may be confined. */
    static BufferRange of(ByteBuffer buffer, int offset, int length, Set<Privilege> privileges) {
        if (!buffer.isDirect()) {
            throw Checks.invalid("a heap buffer cannot be registered, since the collector moves it; use"
                    + " ProtectionZone.allocate or ByteBuffer.allocateDirect");
        }
        if (offset < 0 || length < 0 || offset > buffer.capacity() - length) {
            throw Checks.invalid("cannot register " + length + " bytes at offset " + offset + " of a buffer of "
                    + buffer.capacity() + ": the range must lie inside it");
        }
        if (buffer.isReadOnly()) {
            RegionMemory.requireNoWrites("buffer", privileges);
        }
        return new BufferRange(buffer, ArenaWatch.of(buffer), privileges, offset, offset + length);
    }

    int length() {
        return end - start;
    }

    int bits() {
        return CacheEntry.bitsOf(privileges);
    }

    @SuppressWarnings("ReferenceEquality") // A buffer is known by its identity.
    boolean overlaps(BufferRange other) {
        return buffer == other.buffer && privileges.equals(other.privileges) && start < other.end && other.start < end;
    }

    /** Returns this range, extended to cover another of the same buffer. */
    BufferRange including(int otherStart, int otherEnd) {
        return new BufferRange(buffer, arena, privileges, Math.min(start, otherStart), Math.max(end, otherEnd));
    }
}
