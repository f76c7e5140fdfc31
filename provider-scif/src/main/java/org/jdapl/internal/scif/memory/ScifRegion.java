package org.jdapl.internal.scif.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.AccessFlags;
import org.jspecify.annotations.Nullable;

/** A memory region of this adapter. */
public final class ScifRegion extends Registration {
    /** Where the memory comes from: the device's own allocation, a proxy's memory file, or the application. */
    public enum Origin {
        ALLOCATED,
        ADOPTED,
        FOREIGN
    }

    private final int key;

    private final boolean mayFault;

    private final ScifContext context;
    private final IntConsumer removeKey;
    private final int domainId;
    private final int rights;
    private final Origin origin;
    private final @Nullable RegionFile file;

    /** The sockets over which the region's file has been sent. */
    @GuardedBy("context")
    private final Set<PeerSocket> sharedWith = new HashSet<>();

    ScifRegion(
            ScifContext context,
            IntConsumer removeKey,
            int domainId,
            int key,
            long address,
            long length,
            int rights,
            @Nullable RegionFile file,
            Origin origin) {
        super(address, length);
        this.context = context;
        this.removeKey = removeKey;
        this.domainId = domainId;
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
        return this.domainId == domainId
                && (rights & right) != 0
                && AccessFlags.covers(address(), length(), address, length)
                && !isRevoked();
    }

    /** Tells whether the memory may be a mapped file, which can be truncated. */
    boolean mayFault() {
        return mayFault;
    }

    public boolean isShareable() {
        return file != null;
    }

    /** Lets a peer map this region, so that the peer can make its later RDMA transfers by itself. */
    public void share(PeerSocket peerSocket) {
        synchronized (context) {
            sharedWith.removeIf(PeerSocket::isClosed);
            if (file != null && !isRevoked() && sharedWith.add(peerSocket)) {
                peerSocket.send(ControlMessage.grant(key, domainId, rights, address(), length()), file.descriptor());
            }
        }
    }

    @Override
    protected void release(Object memory) {
        removeKey.accept(key);
        // The region is revoked, so after this block no thread sends its file to a peer.
        List<PeerSocket> peers;
        synchronized (context) {
            peers = List.copyOf(sharedWith);
            sharedWith.clear();
        }
        context.awaitGracePeriod();
        if (file != null) {
            file.revoke();
            // The pages of a file that is sealed against writes go when the last peer unmaps it.
            if (origin == Origin.ALLOCATED) {
                file.mapping().discardPages();
            }
        }
        peers.forEach(peerSocket -> peerSocket.send(ControlMessage.revoke(key), null));
    }
}
