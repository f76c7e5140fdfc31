package org.jdapl.internal.scif.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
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

    private static final int RETRY_MILLIS = 500;

    private final int key;

    private final ScifContext context;
    private final IntConsumer removeKey;
    private final int domainId;
    private final int rights;
    private final Origin origin;
    private final @Nullable RegionFile file;

    /** The sockets over which the region's file has been sent, each with its last grant. */
    @GuardedBy("context")
    private final Map<PeerSocket, ControlMessage> sharedWith = new HashMap<>();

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
        super(address, length, origin == Origin.FOREIGN);
        this.context = context;
        this.removeKey = removeKey;
        this.domainId = domainId;
        this.key = key;
        this.rights = rights;
        this.file = file;
        this.origin = origin;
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

    public boolean isShareable() {
        return file != null;
    }

    /** Lets a peer map this region, so that the peer can make its later RDMA transfers by itself. */
    public void share(PeerSocket peerSocket) {
        synchronized (context) {
            sharedWith.keySet().removeIf(PeerSocket::isClosed);
            if (!sharedWith.containsKey(peerSocket)) {
                grant(peerSocket);
            }
        }
    }

    void grantAgain(PeerSocket peerSocket) {
        synchronized (context) {
            ControlMessage earlier = sharedWith.get(peerSocket);
            if (earlier != null) {
                peerSocket.withdraw(earlier);
                grant(peerSocket);
            }
        }
    }

    @GuardedBy("context")
    private void grant(PeerSocket peerSocket) {
        if (file == null || isRevoked()) {
            return;
        }
        ControlMessage grant = ControlMessage.grant(key, domainId, rights, address(), length());
        sharedWith.put(peerSocket, grant);
        try {
            peerSocket.send(grant, file.descriptor());
        } catch (DatException shortage) {
            // Until then this side serves the peer's transfers.
            context.timer().repeat(RETRY_MILLIS, RETRY_MILLIS, () -> {
                grantAgain(peerSocket);
                return true;
            });
        }
    }

    @Override
    protected void release(Object memory) {
        removeKey.accept(key);
        // The region is revoked, so after this block no thread sends its file to a peer.
        List<PeerSocket> peers;
        synchronized (context) {
            sharedWith.forEach(PeerSocket::withdraw);
            peers = List.copyOf(sharedWith.keySet());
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
