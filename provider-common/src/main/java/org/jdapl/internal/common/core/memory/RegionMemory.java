package org.jdapl.internal.common.core.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.ArenaWatch;
import org.jdapl.internal.common.buffer.BufferCopier;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.NativeSegment;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a region. Its addresses are safe to touch for as long as this object is reachable, unless it has a
 * lease, which an accessor must then enter, or is device memory.
 */
abstract class RegionMemory {
    final Registration registration;
    final boolean readOnly;
    final @Nullable ArenaLease lease;

    // The whole memory, of which a cache may have registered only a part.
    final long address;
    final long length;

    private volatile @Nullable BufferCopier copier;

    private RegionMemory(
            Registration registration, long address, long length, boolean readOnly, @Nullable ArenaLease lease) {
        this.lease = lease;
        this.registration = registration;
        this.address = address;
        this.length = length;
        this.readOnly = readOnly;
    }

    abstract ByteBuffer view(long offset, int length);

    /** Returns a segment over the whole memory, which is as safe as a view. */
    abstract NativeSegment segment();

    boolean isDeviceMemory() {
        return false;
    }

    final BufferCopier copier() {
        BufferCopier known = copier;
        if (known == null) {
            known = new BufferCopier(address, length);
            copier = known;
        }
        return known;
    }

    /** Gives up the memory. The registration has been closed. */
    void release() {
        if (lease != null) {
            lease.end();
        }
    }

    /** Revokes the keys and gives up the memory, which may take long. */
    final void close() {
        try {
            registration.close(this);
        } finally {
            release();
        }
    }

    static RegionMemory allocate(ZoneContext zone, long length, Set<Privilege> privileges) {
        if (length < 1) {
            throw Checks.invalid("cannot allocate " + length + " bytes: the length must be at least 1");
        }
        requireWithinLimit(zone, length);
        // Pages are allocated on first touch, so the kernel would agree now and kill the process later.
        if (length > Mapping.physicalMemory()) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "cannot allocate " + length + " bytes on a machine with " + Mapping.physicalMemory()
                            + " bytes of physical memory; map a file instead");
        }
        RegistrationPolicy policy = zone.policy();
        if (policy.isChunked(length) && !zone.domain().sharesAllocations()) {
            return Mapped.of(
                    Mapping.anonymousRegion(length).place(policy.placement()),
                    false,
                    address -> policy.pin(zone.domain(), address, length, privileges));
        }
        ProtectionDomain.Allocation allocation = zone.domain().allocate(length, privileges, policy.placement());
        return new Mapped(allocation.registration(), allocation.mapping(), false);
    }

    /** Registers a mapped range, and unmaps it if that fails. */
    static RegionMemory register(ZoneContext zone, FileRange range, Set<Privilege> privileges) {
        Mapping mapping = range.mapping();
        if (mapping == null) {
            ByteBuffer none = RawMemory.emptyBuffer();
            return new BufferMemory(
                    new EmptyRegistration(0), 0, range.writable() ? none : none.asReadOnlyBuffer(), null);
        }
        return Mapped.of(
                mapping,
                !range.writable(),
                unused -> zone.policy().register(zone.domain(), range.address(), range.length(), privileges));
    }

    /** Registers a range of a buffer. The accessors of the region reach the whole buffer. */
    static RegionMemory register(ZoneContext zone, BufferRange range) {
        requireWithinLimit(zone, range.length());
        ByteBuffer whole = range.buffer().duplicate().clear();
        long address = RawMemory.addressOf(whole);
        return registerInArena(
                zone,
                range.arena(),
                address + range.start(),
                range.length(),
                range.privileges(),
                (registration, lease) -> new BufferMemory(registration, address, whole, lease));
    }

    static RegionMemory register(
            ZoneContext zone, NativeSegment segment, @Nullable ArenaWatch arena, Set<Privilege> privileges) {
        return registerInArena(
                zone,
                arena,
                segment.address(),
                segment.length(),
                privileges,
                (registration, lease) -> new SegmentMemory(registration, segment, lease));
    }

    static RegionMemory onDevice(Registration registration) {
        return new DeviceMemory(registration);
    }

    /** Registers the application's memory, and leases it from its arena if it has one. */
    private static RegionMemory registerInArena(
            ZoneContext zone,
            @Nullable ArenaWatch arena,
            long address,
            long length,
            Set<Privilege> privileges,
            BiFunction<Registration, @Nullable ArenaLease, RegionMemory> constructor) {
        try (Rollback rollback = new Rollback()) {
            ArenaLease lease = null;
            if (arena != null) {
                lease = new ArenaLease(arena);
                rollback.add(lease::end);
                lease.start();
            }
            Registration registration = length == 0
                    ? new EmptyRegistration(address)
                    : zone.policy().register(zone.domain(), address, length, privileges);
            rollback.commit();
            return constructor.apply(registration, lease);
        }
    }

    static void requireNoWrites(String readOnlyKind, Set<Privilege> privileges) {
        if (allowsWrites(privileges)) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION,
                    "a read-only " + readOnlyKind + " cannot be registered with a write privilege, but " + privileges
                            + " was requested");
        }
    }

    static void requireWithinLimit(ZoneContext zone, long length) {
        long limit = zone.adapter().attributes().maxRegionLength();
        if (length > limit) {
            throw Checks.invalid(
                    "a region of " + length + " bytes is too long: the adapter's limit is " + limit + " bytes");
        }
    }

    static boolean allowsWrites(Set<Privilege> privileges) {
        return privileges.contains(Privilege.LOCAL_WRITE)
                || privileges.contains(Privilege.REMOTE_WRITE)
                || privileges.contains(Privilege.REMOTE_ATOMIC);
    }

    private static final class Mapped extends RegionMemory {
        private final Mapping mapping;

        @GuardedBy("this")
        private @Nullable ByteBuffer head;

        Mapped(Registration registration, Mapping mapping, boolean readOnly) {
            super(registration, registration.address(), registration.length(), readOnly, null);
            this.mapping = mapping;
        }

        /** Registers a new mapping, and unmaps it if that fails. */
        static Mapped of(Mapping mapping, boolean readOnly, LongFunction<Registration> registrar) {
            try (Rollback rollback = new Rollback()) {
                rollback.add(mapping::unmap);
                Mapped memory = new Mapped(registrar.apply(mapping.address()), mapping, readOnly);
                rollback.commit();
                return memory;
            }
        }

        @Override
        ByteBuffer view(long offset, int length) {
            ByteBuffer view = offset + length <= Integer.MAX_VALUE
                    ? head().slice((int) offset, length)
                    : mapping.view(registration.address() + offset, length);
            return readOnly ? view.asReadOnlyBuffer() : view;
        }

        @Override
        NativeSegment segment() {
            // Any view keeps all the addresses of the mapping reserved.
            return NativeSegment.startingWith(view(0, 1), length);
        }

        /** Returns a view of the first 2 GiB. Slicing that is far cheaper than creating a new buffer for each view. */
        private synchronized ByteBuffer head() {
            if (head == null) {
                head = mapping.view(registration.address(), (int) Math.min(registration.length(), Integer.MAX_VALUE));
            }
            return head;
        }

        @Override
        void release() {
            mapping.replaceWithAnonymousPages();
        }
    }

    private static final class BufferMemory extends RegionMemory {
        private final ByteBuffer buffer;

        BufferMemory(Registration registration, long address, ByteBuffer buffer, @Nullable ArenaLease lease) {
            super(registration, address, buffer.capacity(), buffer.isReadOnly(), lease);
            this.buffer = buffer;
        }

        @Override
        ByteBuffer view(long offset, int length) {
            return buffer.slice((int) offset, length);
        }

        @Override
        NativeSegment segment() {
            return NativeSegment.over(buffer);
        }
    }

    /** Memory whose addresses mean something only to the card. {@link DatLmr} lets no accessor reach it. */
    private static final class DeviceMemory extends RegionMemory {
        DeviceMemory(Registration registration) {
            super(registration, registration.address(), registration.length(), false, null);
        }

        @Override
        boolean isDeviceMemory() {
            return true;
        }

        @Override
        ByteBuffer view(long offset, int length) {
            throw new IllegalStateException("device memory has no view");
        }

        @Override
        NativeSegment segment() {
            throw new IllegalStateException("device memory has no segment");
        }
    }

    private static final class SegmentMemory extends RegionMemory {
        private final NativeSegment segment;

        SegmentMemory(Registration registration, NativeSegment segment, @Nullable ArenaLease lease) {
            super(registration, segment.address(), segment.length(), segment.isReadOnly(), lease);
            this.segment = segment;
        }

        @Override
        ByteBuffer view(long offset, int length) {
            return segment.view(offset, length);
        }

        @Override
        NativeSegment segment() {
            return segment;
        }
    }
}
