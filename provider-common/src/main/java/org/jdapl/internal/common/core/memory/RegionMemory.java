package org.jdapl.internal.common.core.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** The memory behind a region. Its addresses are safe to touch for as long as this object is reachable. */
public abstract class RegionMemory {
    final Registration registration;
    final boolean readOnly;

    // The whole memory, of which a cache may have registered only a part.
    final long address;
    final long length;

    private RegionMemory(Registration registration, long address, long length, boolean readOnly) {
        this.registration = registration;
        this.address = address;
        this.length = length;
        this.readOnly = readOnly;
    }

    abstract ByteBuffer view(long offset, int length);

    /** Gives up the memory. The registration has been closed. */
    abstract void release();

    public static RegionMemory allocate(ZoneContext zone, long length, Set<Privilege> privileges) {
        if (length < 1) {
            throw Checks.invalid("cannot allocate " + length + " bytes: a region has at least 1");
        }
        requireWithinLimit(zone, length);
        // Pages are allocated on first touch, so the kernel would agree now and kill the process later.
        if (length > Mapping.physicalMemory()) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "cannot allocate " + length + " bytes on a machine with " + Mapping.physicalMemory()
                            + "; map a file instead");
        }
        RegistrationPolicy policy = zone.policy();
        if (policy.isChunked(length) && !zone.domain().sharesAllocations()) {
            return Mapped.of(
                    Mapping.anonymousRegion(length),
                    false,
                    address -> policy.pin(zone.domain(), address, length, privileges));
        }
        ProtectionDomain.Allocation allocation = zone.domain().allocate(length, privileges);
        return new Mapped(allocation.registration(), allocation.mapping(), false);
    }

    public static RegionMemory map(
            ZoneContext zone, Path path, long offset, OptionalLong wanted, Set<Privilege> privileges) {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw Checks.invalid("cannot map " + path + ": it is in the file system " + path.getFileSystem()
                    + ", not the default one");
        }
        if (Files.isDirectory(path)) {
            throw Checks.invalid("cannot map " + path + ": it is a directory");
        }
        boolean writable = allowsWrites(privileges);
        // Without O_NONBLOCK, opening a named pipe would wait for its other end.
        try (FileDescriptor file =
                FileDescriptor.open(path, (writable ? Libc.O_RDWR : Libc.O_RDONLY) | Libc.O_NONBLOCK)) {
            long size = Math.max(0, file.size());
            if (size == 0) {
                throw Checks.invalid("cannot map " + path + ": it is empty, and a region has at least 1 byte");
            }
            long length = wanted.orElse(size);
            if (offset < 0 || length < 1 || offset > size - length) {
                throw Checks.invalid(
                        "cannot map " + length + " bytes at offset " + offset + " of " + path + ", which has " + size);
            }
            requireWithinLimit(zone, length);
            long lead = offset % Mapping.pageSize();
            return Mapped.of(
                    Mapping.sharedRegion(file, offset - lead, lead + length, writable),
                    !writable,
                    address -> zone.policy().register(zone.domain(), address + lead, length, privileges));
        }
    }

    public static RegionMemory register(ZoneContext zone, ByteBuffer buffer, Set<Privilege> privileges) {
        ByteBuffer range = buffer.slice();
        if (range.isDirect() && !range.hasRemaining()) {
            throw Checks.invalid("the buffer has no bytes between its position and its limit, " + buffer.limit());
        }
        requireRegistrable(range, 0, range.capacity(), privileges);
        return register(zone, range, 0, range.capacity(), privileges);
    }

    /** Registers a range that has been checked. The accessors of the region reach the whole buffer. */
    static RegionMemory register(
            ZoneContext zone, ByteBuffer buffer, int offset, int length, Set<Privilege> privileges) {
        requireWithinLimit(zone, length);
        ByteBuffer whole = buffer.duplicate().clear();
        long address = RawMemory.addressOf(whole);
        return new BufferMemory(
                zone.policy().register(zone.domain(), address + offset, length, privileges), address, whole);
    }

    static void requireRegistrable(ByteBuffer buffer, int offset, int length, Set<Privilege> privileges) {
        if (!buffer.isDirect()) {
            throw Checks.invalid("a heap buffer cannot be registered, since the collector moves it; use"
                    + " ProtectionZone.allocate or ByteBuffer.allocateDirect");
        }
        if (offset < 0 || length < 1 || offset > buffer.capacity() - length) {
            throw Checks.invalid("cannot register " + length + " bytes at offset " + offset + " of a buffer of "
                    + buffer.capacity() + ": the range must lie inside it, and have at least 1 byte");
        }
        if (buffer.isReadOnly() && allowsWrites(privileges)) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION,
                    "a read-only buffer can have no write privilege, but " + privileges + " was asked for");
        }
    }

    private static void requireWithinLimit(ZoneContext zone, long length) {
        Checks.range(
                "the length of a region", length, 1, zone.adapter().attributes().maxRegionLength());
    }

    private static boolean allowsWrites(Set<Privilege> privileges) {
        return privileges.contains(Privilege.LOCAL_WRITE)
                || privileges.contains(Privilege.REMOTE_WRITE)
                || privileges.contains(Privilege.REMOTE_ATOMIC);
    }

    private static final class Mapped extends RegionMemory {
        private final Mapping mapping;

        @GuardedBy("this")
        private @Nullable ByteBuffer head;

        Mapped(Registration registration, Mapping mapping, boolean readOnly) {
            super(registration, registration.address(), registration.length(), readOnly);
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

        BufferMemory(Registration registration, long address, ByteBuffer buffer) {
            super(registration, address, buffer.capacity(), buffer.isReadOnly());
            this.buffer = buffer;
        }

        @Override
        ByteBuffer view(long offset, int length) {
            return buffer.slice((int) offset, length);
        }

        @Override
        void release() {}
    }
}
