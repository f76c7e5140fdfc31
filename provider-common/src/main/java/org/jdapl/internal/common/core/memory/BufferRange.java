package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.util.Set;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.ArenaWatch;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.core.base.Checks;
import org.jspecify.annotations.Nullable;

/**
 * A range of a direct buffer that may be registered with the given privileges.
 *
 * @param key the buffer under which a cache looks the range up: its own, or {@link #ADDRESS_SPACE}
 * @param origin the index in the key of the buffer's first byte
 */
record BufferRange(
        ByteBuffer buffer,
        @Nullable ArenaWatch arena,
        Set<Privilege> privileges,
        int start,
        int end,
        ByteBuffer key,
        long origin) {
    /** Stands for all memory, as one buffer whose indexes are addresses. */
    static final ByteBuffer ADDRESS_SPACE = ByteBuffer.allocate(0);

    /** Checks a range. This must run on the application's thread, to which the buffer's arena may be confined. */
    static BufferRange of(ByteBuffer buffer, int offset, int length, Set<Privilege> privileges) {
        if (!buffer.isDirect()) {
            throw Checks.invalid("a heap buffer cannot be registered, since the garbage collector moves it; use"
                    + " ProtectionZone.allocate or ByteBuffer.allocateDirect");
        }
        if (offset < 0 || length < 0 || offset > buffer.capacity() - length) {
            throw Checks.invalid("cannot register " + length + " bytes at offset " + offset + " of a buffer of "
                    + buffer.capacity() + " bytes: the range must lie inside the buffer");
        }
        if (buffer.isReadOnly()) {
            RegionMemory.requireNoWrites("buffer", privileges);
        }
        return new BufferRange(buffer, ArenaWatch.of(buffer), privileges, offset, offset + length, buffer, 0);
    }

    /** Like {@link #of}, for the bytes from a view's position to its limit, which a cache looks up by their address. */
    static BufferRange byAddress(ByteBuffer view, Set<Privilege> privileges) {
        ByteBuffer slice = view.slice();
        BufferRange checked = of(slice, 0, slice.capacity(), privileges);
        return new BufferRange(
                slice, checked.arena, privileges, 0, checked.end, ADDRESS_SPACE, RawMemory.addressOf(slice));
    }

    @SuppressWarnings("ReferenceEquality") // A key is known by its identity.
    boolean isByAddress() {
        return key == ADDRESS_SPACE;
    }

    long startInKey() {
        return origin + start;
    }

    long endInKey() {
        return origin + end;
    }

    int length() {
        return end - start;
    }

    int bits() {
        return CacheEntry.bitsOf(privileges) | (isByAddress() && buffer.isReadOnly() ? CacheEntry.READ_ONLY : 0);
    }

    @SuppressWarnings("ReferenceEquality") // A key is known by its identity.
    boolean overlaps(BufferRange other) {
        return key == other.key
                && bits() == other.bits()
                && startInKey() < other.endInKey()
                && other.startInKey() < endInKey();
    }

    /** Returns this range, extended to cover another of the same buffer. */
    BufferRange including(int otherStart, int otherEnd) {
        return new BufferRange(
                buffer, arena, privileges, Math.min(start, otherStart), Math.max(end, otherEnd), key, origin);
    }
}
