package org.jdapl.internal.common.core.memory;

import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;

/** A file that is open for mapping, and a range that lies within it. Its mappings outlast the close. */
record OpenFile(FileDescriptor descriptor, long offset, long length, boolean writable) implements AutoCloseable {
    /** @param wanted empty for the whole file */
    static OpenFile of(ZoneContext zone, Path path, long offset, OptionalLong wanted, boolean writable) {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw Checks.invalid("cannot map " + path + ": it is in the file system " + path.getFileSystem()
                    + ", not the default one");
        }
        if (Files.isDirectory(path)) {
            throw Checks.invalid("cannot map " + path + ": it is a directory");
        }
        try (Rollback rollback = new Rollback()) {
            // Without O_NONBLOCK, opening a named pipe would wait for its other end.
            FileDescriptor file = FileDescriptor.open(path, (writable ? Libc.O_RDWR : Libc.O_RDONLY) | Libc.O_NONBLOCK);
            rollback.add(file::close);
            long size = file.size();
            if (size <= 0 && !Files.isRegularFile(path)) {
                throw Checks.invalid("cannot map " + path + ": it is not a regular file");
            }
            if (size < 0 || (size == 0 && Libc.get().read(file.number(), new byte[1], 1) != 0 && file.size() == 0)) {
                throw Checks.invalid("cannot map " + path + ": its file system does not report its size");
            }
            long length = wanted.orElse(size);
            if (offset < 0 || length < 0 || offset > size - length) {
                throw Checks.invalid("cannot map " + length + " bytes at offset " + offset + " of " + path
                        + ", which has " + size + " bytes");
            }
            RegionMemory.requireWithinLimit(zone, length);
            rollback.commit();
            return new OpenFile(file, offset, length, writable);
        }
    }

    /** @param shared false for a private mapping, which is read-only */
    FileRange map(boolean shared) {
        if (length == 0) {
            return new FileRange(null, 0, 0, writable);
        }
        long lead = offset % Mapping.pageSize();
        Mapping mapping = shared
                ? Mapping.sharedRegion(descriptor, offset - lead, lead + length, writable)
                : Mapping.privateRegion(descriptor, offset - lead, lead + length);
        return new FileRange(mapping, mapping.address() + lead, length, writable);
    }

    @Override
    public void close() {
        descriptor.close();
    }
}
