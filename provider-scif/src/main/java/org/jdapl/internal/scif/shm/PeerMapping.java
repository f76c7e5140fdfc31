package org.jdapl.internal.scif.shm;

import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.PeerMemory;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.os.FileDescriptor;

/** This process's mapping of a region that a peer has shared. */
public final class PeerMapping {
    private final int key;

    private final int domainId;
    private final int rights;
    private final long address;
    private final long length;
    private final Mapping mapping;
    private final long file;
    private final long displacement;
    private final AtomicInteger users = new AtomicInteger(1);
    private volatile boolean lent;

    /** Maps a region's file. The address is that of the region in the peer's process. */
    public PeerMapping(int key, int domainId, int rights, long address, long length, FileDescriptor descriptor) {
        this.key = key;
        this.domainId = domainId;
        this.rights = rights;
        this.address = address;
        this.length = length;
        if (length < 1) {
            throw new DatException(ReturnType.INTERNAL_ERROR, "a peer shared a region of " + length + " bytes");
        }
        // RDMA works without this mapping, so it must not take the room that is kept for connections.
        Mapping.requireRoomForRegion(length);
        mapping = RegionFile.map(descriptor, length, AccessFlags.allowChanges(rights));
        file = mapping.address();
        displacement = file + RegionFile.dataOffset() - address;
    }

    public int key() {
        return key;
    }

    public long length() {
        return length;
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

    /** Translates an address in the peer's process to an address in this mapping. */
    public long local(long peerAddress) {
        return peerAddress + displacement;
    }

    /** Gives a part of the region to a user that holds no queue lock. The caller keeps {@link #unmap} from running. */
    public PeerMemory lend(long peerAddress, int bytes) {
        PeerMemory memory = new PeerMemory(mapping.view(local(peerAddress), bytes), this::unmap);
        lent = true;
        users.incrementAndGet();
        return memory;
    }

    /** Ends one use. After the last, a view that was lent shows empty pages. */
    public void unmap() {
        if (users.decrementAndGet() == 0) {
            if (lent) {
                mapping.replaceWithAnonymousPages();
            } else {
                mapping.unmap();
            }
        }
    }
}
