package org.jdapl.internal.scif;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Mapping;

/** Our mapping of a region that a peer has shared. */
final class PeerRegion {
    final int key;

    private final int domainId;
    private final int rights;
    private final long address;
    private final long length;
    private final Mapping mapping;
    private final long file;
    private final long displacement;

    PeerRegion(LinkMessage grant, Descriptor descriptor) {
        key = grant.key();
        domainId = grant.domainId();
        rights = grant.rights();
        address = grant.regionAddress();
        length = grant.regionLength();
        if (length < 1) {
            throw new DatException(ReturnType.INTERNAL_ERROR, "a peer shared a region of " + length + " bytes");
        }
        mapping = RegionFile.map(descriptor, length, RemoteRights.allowChanges(rights));
        file = mapping.address();
        displacement = file + RegionFile.dataOffset() - address;
    }

    boolean allows(int key, int domainId, int right, long address, long length) {
        return this.key == key
                && this.domainId == domainId
                && (rights & right) != 0
                && RemoteRights.covers(this.address, this.length, address, length)
                && isOpen();
    }

    boolean isOpen() {
        return RegionFile.isOpen(file);
    }

    /** Turns an address of the peer's into ours. */
    long local(long peerAddress) {
        return peerAddress + displacement;
    }

    void unmap() {
        mapping.unmap();
    }
}
