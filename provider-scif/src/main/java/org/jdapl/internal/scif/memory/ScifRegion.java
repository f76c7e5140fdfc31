package org.jdapl.internal.scif.memory;

import java.util.HashSet;
import java.util.Set;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.ScifProtectionDomain;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.shm.AccessFlags;
import org.jspecify.annotations.Nullable;

/** Registered memory of this adapter. */
public final class ScifRegion extends Registration {
    public enum Origin {
        ALLOCATED,
        ADOPTED,
        FOREIGN
    }

    final int key;

    /** Whether this may be a mapped file, which can be truncated. */
    final boolean mayFault;

    private final ScifProtectionDomain domain;
    private final int rights;
    private final Origin origin;
    private final @Nullable RegionFile file;

    /** The links whose peers have been sent the file. Guarded by the device. */
    private final Set<PeerSocket> sharedWith = new HashSet<>();

    public ScifRegion(
            ScifProtectionDomain domain,
            int key,
            long address,
            long length,
            int rights,
            @Nullable RegionFile file,
            Origin origin) {
        super(address, length);
        this.domain = domain;
        this.key = key;
        this.rights = rights;
        this.file = file;
        this.origin = origin;
        mayFault = origin == Origin.FOREIGN;
    }

    @Override
    public int remoteKey() {
        return key;
    }

    public boolean allows(int domainId, int right, long address, long length) {
        return domain.id() == domainId
                && (rights & right) != 0
                && AccessFlags.covers(address(), length(), address, length)
                && !isRevoked();
    }

    public boolean isShareable() {
        return file != null;
    }

    /** Lets the peer of a link map this region, so that its later accesses need no help. */
    public void share(PeerSocket peerSocket) {
        synchronized (domain.device()) {
            sharedWith.removeIf(PeerSocket::isClosed);
            if (file != null && !isRevoked() && sharedWith.add(peerSocket)) {
                peerSocket.send(ControlMessage.grant(key, domain.id(), rights, address(), length()), file.descriptor());
            }
        }
    }

    @Override
    protected void release(Object memory) {
        ScifDevice device = domain.device();
        synchronized (device) {
            device.regions.remove(key);
            device.awaitDataPath();
            if (file != null) {
                file.revoke();
                // The pages of a file that is sealed against writes go when the last peer unmaps it.
                if (origin == Origin.ALLOCATED) {
                    file.mapping().discardPages();
                }
            }
            sharedWith.forEach(peerSocket -> peerSocket.send(ControlMessage.revoke(key), null));
            sharedWith.clear();
        }
    }
}
