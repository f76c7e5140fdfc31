package org.jdapl.internal.scif.shm;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.control.ControlMessage;

/** Our mapping of a region that a peer has shared. */
public final class PeerMapping {
    public final int key;

    private final int domainId;
    private final int rights;
    private final long address;
    private final long length;
    private final Mapping mapping;
    private final long file;
    private final long displacement;

    public PeerMapping(ControlMessage grant, FileDescriptor descriptor) {
        key = grant.key();
        domainId = grant.domainId();
        rights = grant.rights();
        address = grant.regionAddress();
        length = grant.regionLength();
        if (length < 1) {
            throw new DatException(ReturnType.INTERNAL_ERROR, "a peer shared a region of " + length + " bytes");
        }
        mapping = RegionFile.map(descriptor, length, AccessFlags.allowChanges(rights));
        file = mapping.address();
        displacement = file + RegionFile.dataOffset() - address;
    }

    public boolean allows(int key, int domainId, int right, long address, long length) {
        return this.key == key
                && this.domainId == domainId
                && (rights & right) != 0
                && AccessFlags.covers(this.address, this.length, address, length)
                && isOpen();
    }

    public boolean isOpen() {
        return RegionFile.isOpen(file);
    }

    /** Turns an address of the peer's into ours. */
    public long local(long peerAddress) {
        return peerAddress + displacement;
    }

    public void unmap() {
        mapping.unmap();
    }
}
