package org.jdapl.internal.common.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;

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
    private static final int MADV_REMOVE = 9;
    private static final int SC_PAGESIZE = 30;
    private static final int SC_PHYS_PAGES = 85;
    private static final int COLLECTIONS = 5;
    private static final long CLEANER_NANOS = 5_000_000;
    private static final Cleaner CLEANER = Cleaner.create(task -> Threads.daemon("cleaner", task));

    private final long address;
    private final long length;
    private final Range range;
    private final Cleaner.Cleanable unmapper;

    private Mapping(long hint, long length, int protection, int flags, int fd, long offset) {
        MappingQuota.acquire();
        try (Rollback rollback = new Rollback()) {
            rollback.add(MappingQuota::release);
            address = reserve(hint, length, protection, flags, fd, offset);
            rollback.commit();
        }
        this.length = length;
        range = new Range(address, length);
        unmapper = CLEANER.register(this, range::unmap);
    }

    /**
     * Runs the collector if address space is short, because closed regions wait for it, and a program that makes no
     * garbage never runs it.
     */
    private static long reserve(long hint, long length, int protection, int flags, int fd, long offset) {
        for (int attempt = 0; ; attempt++) {
            long start = NativeLibraries.wide().mmap(hint, length, protection, flags, fd, offset);
            if (start != -1) {
                return start;
            }
            int errno = Errno.last();
            if (errno != Errno.ENOMEM || attempt == COLLECTIONS) {
                throw Errno.failure(errno, "map " + length + " bytes");
            }
            System.gc();
            Backoff.park(CLEANER_NANOS << attempt);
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
        return new Mapping(0, length, PROT_READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }

    /** Maps zeroed private memory for a region, at an address from {@link MmapHints}. */
    public static Mapping anonymousRegion(long length) {
        return new Mapping(MmapHints.suggest(length), length, PROT_READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }

    /** Maps a part of a file that starts on a page. The descriptor may be closed afterwards. */
    public static Mapping shared(FileDescriptor file, long offset, long length, boolean writable) {
        return new Mapping(0, length, protection(writable), MAP_SHARED, file.number(), offset);
    }

    /** Maps a part of a file for a region, at an address from {@link MmapHints}. */
    public static Mapping sharedRegion(FileDescriptor file, long offset, long length, boolean writable) {
        return new Mapping(MmapHints.suggest(length), length, protection(writable), MAP_SHARED, file.number(), offset);
    }

    public long address() {
        return address;
    }

    /** Returns a buffer over a part of this mapping, which keeps the address range reserved while it is reachable. */
    public ByteBuffer view(long start, int length) {
        ByteBuffer view = RawMemory.wrap(start, length);
        CLEANER.register(view, this::keepAlive);
        return view;
    }

    /** Gives the pages of a writable memory file back to the system, in every process. They then read as zeros. */
    public void discardPages() {
        Libc.get().madvise(address, length, MADV_REMOVE);
    }

    /** Discards the whole pages in a range, as {@link #discardPages()} does for a mapping. */
    public static void discardPages(long start, long bytes) {
        long page = pageSize();
        long first = (start + page - 1) & -page;
        Libc.get().madvise(first, Math.max(0, ((start + bytes) & -page) - first), MADV_REMOVE);
    }

    /**
     * Releases the memory or file and maps untouched private pages in its place, so that late accesses are harmless. If
     * the kernel refuses, the old pages stay until the collector unmaps the range, which is just as safe.
     */
    public void replaceWithAnonymousPages() {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
        try {
            NativeLibraries.wide().mmap(address, length, PROT_READ_WRITE, flags, -1, 0);
            range.leaveQuota(MappingQuota::recordClosedRegion);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Unmaps now. The caller has made sure that no thread can touch the range again. */
    public void unmap() {
        unmapper.clean();
    }

    private static int protection(boolean writable) {
        return writable ? PROT_READ_WRITE : PROT_READ;
    }

    /** The cleaner holds this mapping through this action for as long as a view lives. */
    private void keepAlive() {}

    /** The state that the cleaner needs once the mapping is unreachable. */
    private static final class Range {
        private final long start;
        private final long bytes;

        @GuardedBy("this")
        private boolean counted = true;

        Range(long start, long bytes) {
            this.start = start;
            this.bytes = bytes;
        }

        void unmap() {
            Libc.get().munmap(start, bytes);
            leaveQuota(MappingQuota::release);
        }

        synchronized void leaveQuota(Runnable how) {
            if (counted) {
                counted = false;
                how.run();
            }
        }
    }
}
