package org.jdapl.internal.common.core.memory;

import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file that has been mapped, and not yet registered.
 *
 * @param mapping starts at the page in which the range starts, and is null if the range is empty
 */
record FileRange(@Nullable Mapping mapping, long address, long length, boolean writable) {
    /** @param wanted empty for the whole file */
    static FileRange map(ZoneContext zone, Path path, long offset, OptionalLong wanted, boolean writable) {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw Checks.invalid("cannot map " + path + ": it is in the file system " + path.getFileSystem()
                    + ", not the default one");
        }
        if (Files.isDirectory(path)) {
            throw Checks.invalid("cannot map " + path + ": it is a directory");
        }
        // Without O_NONBLOCK, opening a named pipe would wait for its other end.
        try (FileDescriptor file =
                FileDescriptor.open(path, (writable ? Libc.O_RDWR : Libc.O_RDONLY) | Libc.O_NONBLOCK)) {
            long size = file.size();
            if (size <= 0 && !Files.isRegularFile(path)) {
                throw Checks.invalid("cannot map " + path + ": it is not a regular file");
            }
            if (size < 0 || (size == 0 && Libc.get().read(file.number(), new byte[1], 1) != 0 && file.size() == 0)) {
                throw Checks.invalid("cannot map " + path + ": its file system does not tell its size");
            }
            long length = wanted.orElse(size);
            if (offset < 0 || length < 0 || offset > size - length) {
                throw Checks.invalid(
                        "cannot map " + length + " bytes at offset " + offset + " of " + path + ", which has " + size);
            }
            if (length == 0) {
                return new FileRange(null, 0, 0, writable);
            }
            RegionMemory.requireWithinLimit(zone, length);
            long lead = offset % Mapping.pageSize();
            Mapping mapping = Mapping.sharedRegion(file, offset - lead, lead + length, writable);
            return new FileRange(mapping, mapping.address() + lead, length, writable);
        }
    }

    void unmap() {
        if (mapping != null) {
            mapping.unmap();
        }
    }
}
