package org.jdapl.internal.scif;

import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.RawMemory;
import org.jdapl.internal.common.os.Undo;

/**
 * The memory file of an allocated region that peers may reach: one page whose first word is 1 while the region is
 * open, then the data.
 */
final class RegionFile {
    private final Descriptor descriptor;
    private final Mapping mapping;

    private RegionFile(Descriptor descriptor, Mapping mapping) {
        this.descriptor = descriptor;
        this.mapping = mapping;
    }

    static RegionFile create(long length, int rights) {
        try (Undo undo = new Undo()) {
            Descriptor file = MemoryFiles.create("region", dataOffset() + length);
            undo.add(file::close);
            Mapping mapping = map(file, length, true);
            undo.add(mapping::unmap);
            RawMemory.putIntRelease(mapping.address(), 1);
            MemoryFiles.finishSealing(file, !RemoteRights.allowChanges(rights));
            undo.commit();
            return new RegionFile(file, mapping);
        }
    }

    static Mapping map(Descriptor file, long length, boolean writable) {
        return MemoryFiles.map(file, dataOffset() + length, writable);
    }

    static long dataOffset() {
        return Mapping.pageSize();
    }

    /** Tells whether the region of the file mapped at an address is open. */
    static boolean isOpen(long file) {
        return RawMemory.getIntAcquire(file) == 1;
    }

    Descriptor descriptor() {
        return descriptor;
    }

    Mapping mapping() {
        return mapping;
    }

    long data() {
        return mapping.address() + dataOffset();
    }

    /** Makes peers' accesses fail. The pages of a file that is sealed against writes go when the last peer unmaps it. */
    void revoke() {
        RawMemory.putIntRelease(mapping.address(), 0);
        VarHandle.fullFence();
        mapping.discardPages();
        descriptor.close();
    }
}
