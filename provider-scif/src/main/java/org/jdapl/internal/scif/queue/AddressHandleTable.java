package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.PeerSockets;
import org.jdapl.internal.scif.control.ScifContext;
import org.jspecify.annotations.Nullable;

/** This adapter's address handles. All handles to one remote queue pair are one object, with a reference count. */
public final class AddressHandleTable {
    private final ScifContext context;
    private final PeerSockets peers;

    @GuardedBy("context")
    private final Map<Target, ScifAddressHandle> handles = new HashMap<>();

    private record Target(PeerSocket peerSocket, int queuePair) {
        // Linking the generated forms of these two would slow down the first connection by tens of milliseconds.

        @Override
        public boolean equals(@Nullable Object object) {
            return object instanceof Target other
                    && peerSocket.equals(other.peerSocket)
                    && queuePair == other.queuePair;
        }

        @Override
        public int hashCode() {
            return 31 * peerSocket.hashCode() + queuePair;
        }
    }

    public AddressHandleTable(ScifContext context, PeerSockets peers) {
        this.context = context;
        this.peers = peers;
    }

    /** Returns a handle, which the caller closes once. Datagrams to an adapter that does not exist are dropped. */
    public DeviceAddressHandle resolve(FabricAddress peer, int queuePair) {
        synchronized (context) {
            PeerSocket peerSocket = peers.to(peer);
            if (peerSocket == null) {
                return () -> {};
            }
            ScifAddressHandle handle = handles.computeIfAbsent(
                    new Target(peerSocket, queuePair),
                    target -> new ScifAddressHandle(context, peerSocket, queuePair, () -> remove(target)));
            handle.retain();
            return handle;
        }
    }

    private void remove(Target target) {
        synchronized (context) {
            handles.remove(target);
        }
    }
}
