package org.jdapl.internal.common.core.memory;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ObjLongConsumer;
import org.jdapl.dat.Counter;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.work.Registration;
import org.jspecify.annotations.Nullable;

/**
 * A local memory region (LMR). Each accessor keeps the {@link RegionMemory} reachable until it is done, so an access
 * that races with a close touches memory that is still mapped. An arena frees its memory regardless, so there the
 * accessor enters an {@link ArenaLease}.
 */
public final class DatLmr extends Resource implements LocalMemoryRegion {
    private final ZoneContext zone;
    private final Registration registration;
    private final long address;
    private final long length;
    private final boolean takesLocalWrites;
    private final boolean isPlain;
    private final @Nullable CacheEntry cacheEntry;
    private final @Nullable ArenaLease lease;

    // The range of offsets that is registered. It is the whole region, unless the region belongs to a cache.
    private final long first;
    private final long end;

    private final boolean readOnly;
    private final boolean deviceMemory;
    private final Set<Privilege> privileges;
    private final RemoteRegion remote;
    private volatile @Nullable RegionMemory memory;

    /** The memory while it is open and the CPU may touch it, so that an accessor checks both with one comparison. */
    private volatile @Nullable RegionMemory accessible;

    /** The zone while this region is open and plain, so that a post checks all three with one comparison. */
    private volatile @Nullable ZoneContext plainZone;

    private DatLmr(ZoneContext zone, RegionMemory memory, Set<Privilege> privileges, @Nullable CacheEntry cacheEntry) {
        super(Kind.MEMORY_REGION, zone.resource());
        this.zone = zone;
        this.memory = memory;
        deviceMemory = memory.isDeviceMemory();
        accessible = deviceMemory ? null : memory;
        this.privileges = Collections.unmodifiableSet(privileges);
        registration = memory.registration;
        this.cacheEntry = cacheEntry;
        lease = memory.lease;
        address = memory.address;
        length = memory.length;
        first = registration.address() - address;
        end = first + registration.length();
        isPlain = !registration.isOnDemand() && !(registration instanceof ChunkedRegistration);
        plainZone = isPlain ? zone : null;
        readOnly = memory.readOnly;
        takesLocalWrites = privileges.contains(Privilege.LOCAL_WRITE);
        remote = registration.remote();
    }

    /** Makes a region that closes with its parent, and with the arena of its memory. */
    static DatLmr create(
            ZoneContext zone,
            Resource parent,
            RegionMemory memory,
            Set<Privilege> privileges,
            @Nullable CacheEntry cacheEntry) {
        assert parent.holdsControlLock();
        DatLmr region = new DatLmr(zone, memory, privileges, cacheEntry);
        region.dependOn(parent);
        region.count(Counter.REGISTRATIONS, 1);
        if (memory.lease != null) {
            memory.lease.setRegion(region);
        }
        return region;
    }

    @Override
    public ProtectionZone zone() {
        return zone.protectionZone();
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public Set<Privilege> privileges() {
        return privileges;
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    @Override
    public boolean isDeviceMemory() {
        return deviceMemory;
    }

    @Override
    public RemoteRegion remote() {
        requireOpen();
        if (cacheEntry != null) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    this + " belongs to a registration cache, and may cover more memory than was acquired;"
                            + " call remote(offset, length) to choose the range that the peer is told about");
        }
        return remote;
    }

    @Override
    public RemoteRegion remote(long offset, long length) {
        requireOpen();
        requireRegistered(offset, length);
        return remote.slice(offset - first, length);
    }

    @Override
    public ByteBuffer view(long offset, int length) {
        RegionMemory held = toRead(offset, length);
        try {
            return held.view(offset, length);
        } finally {
            done(held);
        }
    }

    @Override
    public <S> S asSegment(Class<S> type) {
        Objects.requireNonNull(type, "type");
        RegionMemory held = toRead(0, length);
        try {
            return held.segment().as(type);
        } finally {
            done(held);
        }
    }

    @Override
    public long offsetOf(ByteBuffer view) {
        requireOpen();
        requireHostMemory("a view");
        if (!view.isDirect()) {
            throw Checks.invalid("a heap buffer is not a view of " + this);
        }
        long offset = RawMemory.addressOf(view) + view.position() - address;
        requireInside(offset, view.remaining());
        return offset;
    }

    @Override
    public byte getByte(long offset) {
        RegionMemory held = toRead(offset, Byte.BYTES);
        try {
            return RawMemory.getByte(address + offset);
        } finally {
            done(held);
        }
    }

    @Override
    public void putByte(long offset, byte value) {
        RegionMemory held = toWrite(offset, Byte.BYTES);
        try {
            RawMemory.putByte(address + offset, value);
        } finally {
            done(held);
        }
    }

    @Override
    public int getInt(long offset) {
        RegionMemory held = toRead(offset, Integer.BYTES);
        try {
            return RawMemory.getInt(address + offset);
        } finally {
            done(held);
        }
    }

    @Override
    public void putInt(long offset, int value) {
        RegionMemory held = toWrite(offset, Integer.BYTES);
        try {
            RawMemory.putInt(address + offset, value);
        } finally {
            done(held);
        }
    }

    @Override
    public long getLong(long offset) {
        RegionMemory held = toRead(offset, Long.BYTES);
        try {
            return RawMemory.getLong(address + offset);
        } finally {
            done(held);
        }
    }

    @Override
    public void putLong(long offset, long value) {
        RegionMemory held = toWrite(offset, Long.BYTES);
        try {
            RawMemory.putLong(address + offset, value);
        } finally {
            done(held);
        }
    }

    @Override
    public byte getByteAcquire(long offset) {
        RegionMemory held = toRead(offset, Byte.BYTES);
        try {
            return RawMemory.getByteAcquire(address + offset);
        } finally {
            done(held);
        }
    }

    @Override
    public void putByteRelease(long offset, byte value) {
        RegionMemory held = toWrite(offset, Byte.BYTES);
        try {
            RawMemory.putByteRelease(address + offset, value);
        } finally {
            done(held);
        }
    }

    @Override
    public int getIntAcquire(long offset) {
        RegionMemory held = toRead(offset, Integer.BYTES);
        try {
            return RawMemory.getIntAcquire(aligned(offset, Integer.BYTES));
        } finally {
            done(held);
        }
    }

    @Override
    public void putIntRelease(long offset, int value) {
        RegionMemory held = toWrite(offset, Integer.BYTES);
        try {
            RawMemory.putIntRelease(aligned(offset, Integer.BYTES), value);
        } finally {
            done(held);
        }
    }

    @Override
    public long getLongAcquire(long offset) {
        RegionMemory held = toRead(offset, Long.BYTES);
        try {
            return RawMemory.getLongAcquire(aligned(offset, Long.BYTES));
        } finally {
            done(held);
        }
    }

    @Override
    public void putLongRelease(long offset, long value) {
        RegionMemory held = toWrite(offset, Long.BYTES);
        try {
            RawMemory.putLongRelease(aligned(offset, Long.BYTES), value);
        } finally {
            done(held);
        }
    }

    @Override
    public void get(long offset, byte[] target, int targetOffset, int length) {
        requireInArray(target, targetOffset, length);
        RegionMemory held = toRead(offset, length);
        try {
            RawMemory.copy(address + offset, target, targetOffset, length);
        } finally {
            done(held);
        }
    }

    @Override
    public void put(long offset, byte[] source, int sourceOffset, int length) {
        requireInArray(source, sourceOffset, length);
        RegionMemory held = toWrite(offset, length);
        try {
            RawMemory.copy(source, sourceOffset, address + offset, length);
        } finally {
            done(held);
        }
    }

    @Override
    public void get(long offset, ByteBuffer target, int index, int length) {
        requireInBuffer(target, index, length);
        if (target.isReadOnly()) {
            throw Checks.invalid("cannot copy from " + this + " into a read-only buffer");
        }
        RegionMemory held = toRead(offset, length);
        try {
            held.copier().get(offset, target, index, length);
        } finally {
            done(held);
        }
    }

    @Override
    public void put(long offset, ByteBuffer source, int index, int length) {
        requireInBuffer(source, index, length);
        RegionMemory held = toWrite(offset, length);
        try {
            held.copier().put(offset, source, index, length);
        } finally {
            done(held);
        }
    }

    @Override
    public void put(long offset, LocalMemoryRegion source, long sourceOffset, long length) {
        if (!(Objects.requireNonNull(source) instanceof DatLmr from)) {
            throw new DatException(ReturnType.INVALID_HANDLE, source + " belongs to another provider than " + this);
        }
        RegionMemory heldSource = from.toRead(sourceOffset, length);
        try {
            RegionMemory held = toWrite(offset, length);
            try {
                RawMemory.copy(from.address + sourceOffset, address + offset, length);
            } finally {
                done(held);
            }
        } finally {
            from.done(heldSource);
        }
    }

    @Override
    public void fill(long offset, long length, byte value) {
        RegionMemory held = toWrite(offset, length);
        try {
            RawMemory.fill(address + offset, length, value);
        } finally {
            done(held);
        }
    }

    @Override
    public void close() {
        if (cacheEntry == null) {
            closeNow();
        } else {
            cacheEntry.tryRelease();
        }
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        AtomicReference<@Nullable RegionMemory> held = new AtomicReference<>(memory);
        memory = null;
        accessible = null;
        plainZone = null;
        freeLater(() -> free(held));
        if (cacheEntry != null) {
            cacheEntry.regionClosing();
        }
        count(Counter.DEREGISTRATIONS, -1);
        zone.revokeWindowsOn(this);
    }

    /** No variable may still hold the memory when the cache hears of this, because a collection can follow at once. */
    private void free(AtomicReference<@Nullable RegionMemory> held) {
        try {
            Objects.requireNonNull(held.getAndSet(null)).close();
        } finally {
            if (cacheEntry != null) {
                cacheEntry.regionFreed();
            }
        }
    }

    public ZoneContext zoneContext() {
        return zone;
    }

    public Registration registration() {
        return registration;
    }

    /** Returns the virtual address of offset 0. */
    public long address() {
        return address;
    }

    public boolean takesLocalWrites() {
        return takesLocalWrites;
    }

    /** Tells whether the region is pinned and is not split into chunks. */
    public boolean isPlain() {
        return isPlain;
    }

    /** Tells whether this region is open, plain and in a zone, and has registered a range that is not empty. */
    public boolean hasPlainRange(Object owner, long offset, long size) {
        return plainZone == owner && offset >= first && size > 0 && offset <= end - size;
    }

    /** Returns false for a cached region to which peers must lose access as soon as it is released. */
    public boolean allowsLastingRemoteAccess() {
        return cacheEntry == null || cacheEntry.keepsRemoteAccess();
    }

    @Nullable
    CacheEntry cacheEntry() {
        return cacheEntry;
    }

    public void requireRegistered(long offset, long size) {
        if (offset < first || size < 0 || offset > end - size) {
            throw unregistered(offset, size);
        }
    }

    public void requirePinned(String use) {
        if (registration.isOnDemand()) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    this + " is paged on demand, so it cannot be used for " + use
                            + "; use memory from ProtectionZone.allocate");
        }
    }

    public void requireHostMemory(String use) {
        if (deviceMemory) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED, this + " is device memory, so it cannot be used for " + use);
        }
    }

    /** Returns the device's registration that covers an offset: that of the whole region, or that of one chunk. */
    public Registration registrationAt(long offset) {
        return registration instanceof ChunkedRegistration chunks ? chunks.at(address + offset) : registration;
    }

    public boolean isInOneChunk(long offset, long size) {
        return registrationAt(offset) == registrationAt(offset + size - 1);
    }

    private void count(Counter counter, int sign) {
        AdapterContext adapter = zone.adapter();
        ObjLongConsumer<Counter> counters = cacheEntry == null ? adapter::count : cacheEntry::count;
        counters.accept(counter, 1);
        adapter.log().registration(this, registration.length(), sign < 0);
        counters.accept(
                Counter.PINNED_BYTES, registration.isOnDemand() || deviceMemory ? 0 : sign * registration.length());
    }

    private DatException unregistered(long offset, long size) {
        return cacheEntry == null || cacheEntry.byAddress
                ? outside(offset, size)
                : Checks.invalid(size + " bytes at offset " + offset + " lie outside the acquired range of " + this
                        + ", from " + first + " to " + end
                        + "; an offset in a cached region is an index in the buffer that was passed to acquire");
    }

    private void requireInside(long offset, long size) {
        if ((offset | size) < 0 || offset > length - size) {
            throw outside(offset, size);
        }
    }

    private DatException outside(long offset, long size) {
        return Checks.invalid(
                size + " bytes at offset " + offset + " lie outside " + this + ", which has " + length + " bytes");
    }

    /** Starts an access, which must end with {@link #done}. */
    private RegionMemory toRead(long offset, long size) {
        RegionMemory held = accessible;
        if (held == null) {
            throw inaccessibleFailure();
        }
        requireInside(offset, size);
        if (lease != null && !lease.tryEnter()) {
            throw closedFailure();
        }
        return held;
    }

    private DatException inaccessibleFailure() {
        return memory == null || !deviceMemory
                ? closedFailure()
                : new DatException(
                        ReturnType.MODEL_NOT_SUPPORTED,
                        this + " is device memory, which jdapl cannot access"
                                + " with the CPU; copy with the device's own API");
    }

    private void done(RegionMemory held) {
        try {
            if (lease != null) {
                lease.exit();
            }
        } finally {
            Reference.reachabilityFence(held);
        }
    }

    private RegionMemory toWrite(long offset, long size) {
        RegionMemory held = toRead(offset, size);
        if (readOnly) {
            done(held);
            throw new DatException(ReturnType.PRIVILEGES_VIOLATION, this + " is read-only");
        }
        return held;
    }

    private long aligned(long offset, int size) {
        if (((address + offset) & (size - 1)) != 0) {
            throw Checks.invalid("offset " + offset + " of " + this + " is not aligned to " + size + " bytes");
        }
        return address + offset;
    }

    private static void requireInBuffer(ByteBuffer buffer, int index, int size) {
        int limit = buffer.limit();
        if ((index | size) < 0 || index > limit - size) {
            throw Checks.invalid(size + " bytes at index " + index + " lie outside a buffer whose limit is " + limit);
        }
    }

    private static void requireInArray(byte[] array, int offset, int size) {
        if ((offset | size) < 0 || offset > array.length - size) {
            throw Checks.invalid(
                    size + " bytes at offset " + offset + " lie outside an array of " + array.length + " bytes");
        }
    }
}
