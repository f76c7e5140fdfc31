package org.jdapl.internal.common.device;

import java.lang.invoke.VarHandle;
import java.util.Set;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;

/**
 * The memory file of a region that other processes map. Its first page starts with a word that is 1 while the region is
 * open, and the data follows that page.
 */
public final class RegionFile {
    private final FileDescriptor descriptor;
    private final Mapping mapping;
    private final long length;

    private RegionFile(FileDescriptor descriptor, Mapping mapping, long length) {
        this.descriptor = descriptor;
        this.mapping = mapping;
        this.length = length;
    }

    /** Creates a file, which the caller must {@link #seal} before any peer gets it. */
    public static RegionFile create(long length) {
        try (Rollback rollback = new Rollback()) {
            FileDescriptor descriptor = Memfd.create("region", dataOffset() + length);
            rollback.add(descriptor::close);
            RegionFile file = of(descriptor, length);
            RawMemory.putIntRelease(file.mapping.address(), 1);
            rollback.commit();
            return file;
        }
    }

    /** Maps a file that another process has created. */
    public static RegionFile of(FileDescriptor descriptor, long length) {
        return new RegionFile(descriptor, Memfd.mapRegion(descriptor, dataOffset() + length), length);
    }

    public static Mapping map(FileDescriptor file, long length, boolean writable) {
        return Memfd.map(file, dataOffset() + length, writable);
    }

    public static long dataOffset() {
        return Mapping.pageSize();
    }

    /** Tells whether the region of the file mapped at an address is open. */
    public static boolean isOpen(long file) {
        return RawMemory.getIntAcquire(file) == 1;
    }

    /** Seals the file. If peers may only read the region, no later mapping of the file can be writable. */
    public void seal(Set<Privilege> privileges) {
        Memfd.finishSealing(descriptor, peersOnlyRead(privileges));
    }

    /** Tells whether this kernel holds a peer that has a sealed file to the region's privileges. */
    public static boolean canSeal(Set<Privilege> privileges) {
        return !peersOnlyRead(privileges) || Memfd.enforcesReadOnly();
    }

    private static boolean peersOnlyRead(Set<Privilege> privileges) {
        return privileges.contains(Privilege.REMOTE_READ)
                && !privileges.contains(Privilege.REMOTE_WRITE)
                && !privileges.contains(Privilege.REMOTE_ATOMIC);
    }

    /** Returns the same mapping with a descriptor of its own. */
    public RegionFile duplicate() {
        return new RegionFile(descriptor.duplicate(), mapping, length);
    }

    public FileDescriptor descriptor() {
        return descriptor;
    }

    public Mapping mapping() {
        return mapping;
    }

    public long data() {
        return mapping.address() + dataOffset();
    }

    public long length() {
        return length;
    }

    /** Makes peers' accesses fail, and closes the descriptor. */
    public void revoke() {
        RawMemory.putIntRelease(mapping.address(), 0);
        VarHandle.fullFence();
        descriptor.close();
    }
}
