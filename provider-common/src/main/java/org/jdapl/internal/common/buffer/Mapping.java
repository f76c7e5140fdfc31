package org.jdapl.internal.common.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RangeSet.Range;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.DeferredCleanup;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;

/**
 * A range of address space from {@code mmap}. Memory that only the library touches is {@linkplain #unmap unmapped} at
 * once. A region, of which the application may still hold a view, is {@linkplain #replaceWithAnonymousPages replaced
 * with anonymous pages} instead, and is unmapped once the collector finds no view of it.
 */
public final class Mapping {
    private static final int PROT_READ = 1;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 0x01;
    private static final int MAP_PRIVATE = 0x02;
    private static final int MAP_FIXED = 0x10;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MAP_NORESERVE = 0x4000;
    private static final int MADV_DONTNEED = 4;
    private static final int MADV_REMOVE = 9;
    private static final int SC_PAGESIZE = 30;
    private static final int SC_PHYS_PAGES = 85;

    /** Open and closed regions have the same flags, so that the kernel merges neighbours. */
    private static final int ANONYMOUS_REGION = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

    /**
     * While the kernel frees pages it holds the process's {@code mmap_lock}, which other threads need for page faults
     * and to start threads. So pages are freed in slices of this size, which take a few milliseconds.
     */
    private static final long SLICE = 16 << 20;

    /** A longer mapping is sparse, and has larger slices. */
    private static final long MAX_SLICES = 4096;

    private static final long CLEANER_NANOS = 50_000_000;

    /** The closed regions that are still mapped. */
    private static final AtomicLong CLOSED_REGIONS = new AtomicLong();

    private final long address;
    private final long length;
    private final Extent extent;
    private final DeferredCleanup unmapper;

    private Mapping(boolean region, long length, int protection, int flags, int fd, long offset) {
        address = reserve(region, length, protection, flags, fd, offset);
        this.length = length;
        extent = new Extent(address, length);
        if (flags == ANONYMOUS_REGION) {
            extent.setAnonymous();
        }
        unmapper = new DeferredCleanup(this, extent::unmap);
    }

    /**
     * Runs the collector if closed regions may be the cause of a shortage, because they wait for it, and a program that
     * makes no garbage never runs it. A queue may be mapped under a lock, and so does that only if the kernel refuses.
     */
    private static long reserve(boolean region, long length, int protection, int flags, int fd, long offset) {
        for (boolean collected = false; ; collected = true) {
            Optional<String> shortage = MappingQuota.shortage(length, region);
            int errno = Errno.ENOMEM;
            if (shortage.isEmpty()) {
                long hint = region ? MmapHints.suggest(length) : 0;
                long start = Libc.get().mmap(hint, length, protection, flags, fd, offset);
                if (start != -1) {
                    MappingQuota.recordMapping();
                    return start;
                }
                errno = Errno.last();
            }
            long closed = errno == Errno.ENOMEM ? CLOSED_REGIONS.get() : 0;
            if (closed == 0 || collected || (shortage.isPresent() && !region)) {
                String action = "map " + length + " bytes"
                        + (closed == 0 ? "" : " while " + closed + " closed regions await garbage collection");
                throw shortage.isPresent()
                        ? new DatException(
                                ReturnType.INSUFFICIENT_RESOURCES, "cannot " + action + ": " + shortage.get())
                        : Errno.failure(errno, action);
            }
            System.gc();
            DeferredCleanup.runDue();
            // The cleaner's thread may still be unmapping a range that it took first.
            Backoff.until(() -> CLOSED_REGIONS.get() == 0, CLEANER_NANOS);
        }
    }

    /** Throws {@code INSUFFICIENT_RESOURCES} if a region would be refused now. Unlike mapping one, this never waits. */
    public static void requireRoomForRegion(long length) {
        Optional<String> shortage = MappingQuota.shortage(length, true);
        if (shortage.isPresent()) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES, "cannot map " + length + " bytes: " + shortage.get());
        }
    }

    public static long pageSize() {
        return Libc.get().sysconf(SC_PAGESIZE);
    }

    /** Returns the bytes of RAM in this machine. */
    public static long physicalMemory() {
        return Libc.get().sysconf(SC_PHYS_PAGES) * pageSize();
    }

    /** Maps zeroed private memory. */
    public static Mapping anonymous(long length) {
        return new Mapping(false, length, PROT_READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }

    /** Maps zeroed private memory for a region, at an address from {@link MmapHints}. */
    public static Mapping anonymousRegion(long length) {
        return new Mapping(true, length, PROT_READ_WRITE, ANONYMOUS_REGION, -1, 0);
    }

    /** Maps a part of a file that starts on a page. The descriptor may be closed afterwards. */
    public static Mapping shared(FileDescriptor file, long offset, long length, boolean writable) {
        return new Mapping(false, length, protection(writable), MAP_SHARED, file.number(), offset);
    }

    /** Maps a part of a file for a region, at an address from {@link MmapHints}. */
    public static Mapping sharedRegion(FileDescriptor file, long offset, long length, boolean writable) {
        return new Mapping(true, length, protection(writable), MAP_SHARED, file.number(), offset);
    }

    /** Maps a part of a file as {@link #sharedRegion} does, but read-only and privately. */
    public static Mapping privateRegion(FileDescriptor file, long offset, long length) {
        return new Mapping(true, length, PROT_READ, MAP_PRIVATE, file.number(), offset);
    }

    public long address() {
        return address;
    }

    /**
     * Sets the NUMA node of the pages that have not been touched, and returns this mapping. For a memory file that holds
     * in every process.
     */
    public Mapping place(NumaPolicy policy) {
        extent.place(policy);
        return this;
    }

    /** Returns a buffer over a part of this mapping, which keeps the address range reserved while it is reachable. */
    public ByteBuffer view(long start, int length) {
        try {
            ByteBuffer view = RawMemory.wrap(start, length);
            unmapper.alsoAwait(view);
            return view;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Gives the pages of a writable memory file back to the system, in every process. They then read as zeros. */
    public void discardPages() {
        advise(address, length, MADV_REMOVE);
    }

    /** Discards the whole pages in a range, as {@link #discardPages()} does for a mapping. */
    public static void discardPages(long start, long bytes) {
        long page = pageSize();
        long first = (start + page - 1) & -page;
        advise(first, Math.max(0, ((start + bytes) & -page) - first), MADV_REMOVE);
    }

    /**
     * Releases the memory or file and maps untouched private pages in its place, so that late accesses are harmless. If
     * the kernel refuses, the old pages stay until the collector unmaps the range, which is just as safe.
     */
    public void replaceWithAnonymousPages() {
        try {
            extent.replace();
            unmapper.ownerClosed();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Unmaps now. The caller has made sure that no thread can touch the range again. */
    public void unmap() {
        unmapper.runNow();
    }

    private static int protection(boolean writable) {
        return writable ? PROT_READ_WRITE : PROT_READ;
    }

    private static void advise(long start, long bytes, int advice) {
        long slice = Math.max(SLICE, Long.highestOneBit(bytes / MAX_SLICES));
        for (long done = 0; done < bytes; done += slice) {
            Libc.get().madvise(start + done, Math.min(slice, bytes - done), advice);
        }
    }

    /** The state that the cleaner needs once the mapping is unreachable. */
    private static final class Extent {
        private final long start;
        private final long bytes;

        @GuardedBy("this")
        private boolean anonymous;

        @GuardedBy("this")
        private boolean closed;

        @GuardedBy("this")
        private NumaPolicy policy = NumaPolicy.NONE;

        Extent(long start, long length) {
            this.start = start;
            bytes = (length + pageSize() - 1) & -pageSize();
        }

        synchronized void setAnonymous() {
            anonymous = true;
            AnonymousRanges.add(new Range(start, start + bytes));
        }

        synchronized void place(NumaPolicy chosen) {
            policy = chosen;
            policy.apply(start, bytes);
        }

        synchronized void replace() {
            if (bytes > SLICE) {
                advise(start, bytes, MADV_DONTNEED);
            }
            if (Libc.get().mmap(start, bytes, PROT_READ_WRITE, ANONYMOUS_REGION | MAP_FIXED, -1, 0) != -1) {
                // The kernel merges only neighbours that have the same policy.
                policy.apply(start, bytes);
                setAnonymous();
            }
            closed = true;
            CLOSED_REGIONS.incrementAndGet();
        }

        synchronized void unmap() {
            if (anonymous || bytes > SLICE) {
                advise(start, bytes, MADV_DONTNEED);
            }
            if (anonymous) {
                AnonymousRanges.unmap(new Range(start, start + bytes));
            } else {
                Libc.get().munmap(start, bytes);
            }
            MappingQuota.recordUnmapping();
            if (closed) {
                CLOSED_REGIONS.decrementAndGet();
            }
        }
    }
}
