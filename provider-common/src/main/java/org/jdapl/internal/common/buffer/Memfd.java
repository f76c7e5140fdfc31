package org.jdapl.internal.common.buffer;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * Memory files from {@code memfd_create} whose size is sealed, so that no process can truncate a file that another has
 * mapped.
 */
public final class Memfd {
    private static final int MFD_CLOEXEC_AND_ALLOW_SEALING = 3;
    private static final int F_ADD_SEALS = 1033;
    private static final int F_GET_SEALS = 1034;
    private static final int F_SEAL_SEAL = 1;
    private static final int F_SEAL_SHRINK = 2;
    private static final int F_SEAL_GROW = 4;
    private static final int F_SEAL_FUTURE_WRITE = 0x10;

    private static final int EFBIG = 27;

    private static final long TMPFS_MAGIC = 0x0102_1994;

    private static volatile @Nullable Boolean enforcesReadOnly;

    private Memfd() {}

    public static FileDescriptor create(String purpose, long size) {
        String action = "create " + size + " bytes of shared memory";
        FileDescriptor file = new FileDescriptor(Errno.check(
                Libc.get().memfd_create(FileDescriptor.cString("jdapl-" + purpose), MFD_CLOEXEC_AND_ALLOW_SEALING),
                action));
        try (Rollback rollback = new Rollback()) {
            rollback.add(file::close);
            if (Libc.get().ftruncate(file.number(), size) < 0) {
                int errno = Errno.last();
                throw errno == EFBIG
                        ? new DatException(
                                ReturnType.INSUFFICIENT_RESOURCES,
                                "cannot " + action + ": shared memory is a file, and this size exceeds the"
                                        + " process's file size limit; raise the limit with ulimit -f")
                        : Errno.failure(errno, action);
            }
            Errno.check(Libc.get().fcntl(file.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW), action);
            rollback.commit();
            return file;
        }
    }

    /** Creates a file that peers write too. */
    public static FileDescriptor createWritable(String purpose, long size) {
        FileDescriptor file = create(purpose, size);
        try (Rollback rollback = new Rollback()) {
            rollback.add(file::close);
            finishSealing(file, false);
            rollback.commit();
            return file;
        }
    }

    /**
     * Keeps peers from adding seals of their own and, if asked, from writing. Mappings that already exist stay
     * writable.
     */
    public static void finishSealing(FileDescriptor file, boolean readOnly) {
        int seals = F_SEAL_SEAL | (readOnly ? F_SEAL_FUTURE_WRITE : 0);
        Errno.check(Libc.get().fcntl(file.number(), F_ADD_SEALS, seals), "seal shared memory (this needs Linux 5.1)");
    }

    /** Tells whether a file that is sealed as read-only is so. gVisor accepts the seal, and then ignores it. */
    public static boolean enforcesReadOnly() {
        Boolean known = enforcesReadOnly;
        if (known == null) {
            known = refusesWritableMapping();
            enforcesReadOnly = known;
        }
        return known;
    }

    private static boolean refusesWritableMapping() {
        try (FileDescriptor file = create("probe", 1)) {
            finishSealing(file, true);
            try {
                Mapping.shared(file, 0, 1, true).unmap();
                return false;
            } catch (DatException e) {
                if (e.type() != ReturnType.PRIVILEGES_VIOLATION) {
                    throw e;
                }
                return true;
            }
        }
    }

    /** Maps a whole file, if it has the expected size and cannot shrink. */
    public static Mapping map(FileDescriptor file, long size, boolean writable) {
        requireSealed(file, size);
        return Mapping.shared(file, 0, size, writable);
    }

    /** Maps a whole file as {@link #map} does, as the writable memory of a region. */
    public static Mapping mapRegion(FileDescriptor file, long size) {
        requireSealed(file, size);
        return Mapping.sharedRegion(file, 0, size, true);
    }

    private static void requireSealed(FileDescriptor file, long size) {
        int seals = Libc.get().fcntl(file.number(), F_GET_SEALS, 0);
        if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || file.size() != size || !hasOrdinaryPages(file)) {
            throw new DatException(
                    ReturnType.INTERNAL_ERROR,
                    "protocol error: the file that a peer sent is not " + size
                            + " bytes of sealed memory (a memfd with ordinary pages that cannot shrink)");
        }
    }

    /**
     * Touching a hole in a file of huge pages raises SIGBUS if no huge page is free, so such files are not accepted.
     */
    private static boolean hasOrdinaryPages(FileDescriptor file) {
        long[] fileSystem = new long[Libc.STATFS_WORDS];
        return Libc.get().fstatfs(file.number(), fileSystem) == 0 && fileSystem[0] == TMPFS_MAGIC;
    }
}
