package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.ArenaWatch;
import org.jdapl.internal.common.buffer.NativeSegment;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.work.Registration;

/** Creates the memory regions of one zone. Memory is mapped and registered without the control lock. */
public final class LmrFactory {
    private final ZoneContext zone;
    private final Resource parent;

    public LmrFactory(ZoneContext zone) {
        this.zone = zone;
        parent = zone.resource();
    }

    public DatLmr allocate(long length, Privilege[] privileges) {
        return attempt(privileges, granted -> create(granted, () -> RegionMemory.allocate(zone, length, granted)));
    }

    /**
     * Maps a range of a file, or the whole file if the length is empty.
     *
     * @param mayCopy whether a read-only region may be a copy of the file, if the file's own pages are refused
     */
    public DatLmr map(Path path, long offset, OptionalLong length, boolean mayCopy, Privilege[] privileges) {
        return attempt(privileges, granted -> {
            // The zone is not retained yet, so a file system that hangs does not keep the zone from closing.
            try (OpenFile file = OpenFile.of(zone, path, offset, length, RegionMemory.allowsWrites(granted))) {
                FileRange shared = file.map(true);
                try {
                    return register(shared, granted);
                } catch (DatException e) {
                    if (!mayCopy || file.writable() || e.type() != ReturnType.INVALID_PARAMETER) {
                        throw e;
                    }
                    // Before 6.2 Linux pins all pages for writing. It refuses those of a read-only shared mapping,
                    // and copies those of a private one. Distributions backport, so the version does not tell.
                    return register(file.map(false), granted);
                }
            }
        });
    }

    /** Unmaps the range if that fails. */
    private DatLmr register(FileRange range, Set<Privilege> granted) {
        // The creation may be given up before or after a worker thread has begun to register the range.
        AtomicBoolean taken = new AtomicBoolean();
        try {
            return create(granted, () -> {
                if (taken.getAndSet(true)) {
                    throw parent.abortFailure();
                }
                return RegionMemory.register(zone, range, granted);
            });
        } finally {
            if (!taken.getAndSet(true)) {
                range.unmap();
            }
        }
    }

    public DatLmr register(ByteBuffer buffer, Privilege[] privileges) {
        return attempt(privileges, granted -> {
            ByteBuffer slice = buffer.slice();
            BufferRange range = BufferRange.of(slice, 0, slice.capacity(), granted);
            return create(granted, () -> RegionMemory.register(zone, range));
        });
    }

    public DatLmr registerSegment(Object memory, Privilege[] privileges) {
        return attempt(privileges, granted -> {
            NativeSegment segment = NativeSegment.of(memory);
            if (segment.isReadOnly()) {
                RegionMemory.requireNoWrites("segment", granted);
            }
            RegionMemory.requireWithinLimit(zone, segment.length());
            // The arena may be confined to this thread, and the registration may run on another.
            ArenaWatch arena = ArenaWatch.of(segment);
            return create(granted, () -> RegionMemory.register(zone, segment, arena, granted));
        });
    }

    public DatLmr registerDmaBuf(int descriptor, long offset, long length, Privilege[] privileges) {
        return attempt(privileges, granted -> {
            DeviceMemoryChecks.checkDmaBuf(zone, descriptor, offset, length);
            return registerDeviceMemory(
                    length, granted, () -> zone.domain().registerDmaBuf(descriptor, offset, length, granted));
        });
    }

    public DatLmr registerPeerMemory(long address, long length, Privilege[] privileges) {
        return attempt(privileges, granted -> {
            DeviceMemoryChecks.checkPeerMemory(zone, address, length);
            return registerDeviceMemory(
                    length, granted, () -> zone.domain().registerPeerMemory(address, length, granted));
        });
    }

    /** The registration methods and chunks are for pinning the host's pages, so they do not apply. */
    private DatLmr registerDeviceMemory(long length, Set<Privilege> granted, Supplier<Registration> registrar) {
        RegionMemory.requireWithinLimit(zone, length);
        return create(granted, () -> RegionMemory.onDevice(length == 0 ? new EmptyRegistration(0) : registrar.get()));
    }

    private DatLmr attempt(Privilege[] privileges, Function<Set<Privilege>, DatLmr> creation) {
        Set<Privilege> granted = EnumSet.noneOf(Privilege.class);
        Collections.addAll(granted, privileges);
        parent.requireOpen();
        try {
            return creation.apply(granted);
        } catch (DatException e) {
            zone.adapter().log().failure(() -> parent + ": " + e.getMessage());
            throw e;
        }
    }

    private DatLmr create(Set<Privilege> privileges, Supplier<RegionMemory> prepare) {
        return parent.create(
                prepare, memory -> DatLmr.create(zone, parent, memory, privileges, null), RegionMemory::close);
    }
}
