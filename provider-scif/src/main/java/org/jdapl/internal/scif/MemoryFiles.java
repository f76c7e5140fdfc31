package org.jdapl.internal.scif;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.Undo;

/** Memory files whose size is sealed, so that no process can take pages from under another. */
final class MemoryFiles {
    private static final int MFD_CLOEXEC_AND_ALLOW_SEALING = 3;
    private static final int F_ADD_SEALS = 1033;
    private static final int F_GET_SEALS = 1034;
    private static final int F_SEAL_SEAL = 1;
    private static final int F_SEAL_SHRINK = 2;
    private static final int F_SEAL_GROW = 4;
    private static final int F_SEAL_FUTURE_WRITE = 0x10;

    private MemoryFiles() {}

    static Descriptor create(String purpose, long size) {
        String action = "create " + size + " bytes of shared memory";
        Descriptor file = new Descriptor(Errno.check(
                Libc.get().memfd_create(Descriptor.cString("jdapl-" + purpose), MFD_CLOEXEC_AND_ALLOW_SEALING),
                action));
        try (Undo undo = new Undo()) {
            undo.add(file::close);
            Errno.check(Libc.get().ftruncate(file.number(), size), action);
            Errno.check(Libc.get().fcntl(file.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW), action);
            undo.commit();
            return file;
        }
    }

    /** Creates a file that peers write too. */
    static Descriptor createWritable(String purpose, long size) {
        Descriptor file = create(purpose, size);
        try (Undo undo = new Undo()) {
            undo.add(file::close);
            finishSealing(file, false);
            undo.commit();
            return file;
        }
    }

    /** Keeps peers from adding seals of their own and, if asked, from writing. Mappings that exist stay writable. */
    static void finishSealing(Descriptor file, boolean readOnly) {
        int seals = F_SEAL_SEAL | (readOnly ? F_SEAL_FUTURE_WRITE : 0);
        Errno.check(Libc.get().fcntl(file.number(), F_ADD_SEALS, seals), "seal shared memory (this needs Linux 5.1)");
    }

    /** Maps a whole file, if it has the expected size and cannot shrink. */
    static Mapping map(Descriptor file, long size, boolean writable) {
        int seals = Libc.get().fcntl(file.number(), F_GET_SEALS, 0);
        if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || file.size() != size) {
            throw new DatException(
                    ReturnType.INTERNAL_ERROR, "a peer sent something other than " + size + " bytes of sealed memory");
        }
        return Mapping.shared(file, 0, size, writable);
    }
}
