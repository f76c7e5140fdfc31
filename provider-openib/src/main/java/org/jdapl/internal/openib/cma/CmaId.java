package org.jdapl.internal.openib.cma;

import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmEndpoint;

/**
 * An {@code rdma_cm_id} that has no queue pair of its own. It is used with the control lock. No call waits for a peer, and one
 * that fails throws a {@link DatException}.
 */
interface CmaId {
    /** Says who hears its events, with the control lock. Those that were read before {@link #destroy} still arrive. */
    void onEvent(Consumer<CmaEvent> handler);

    /** Returns the address that a request came from. */
    IaAddress peer();

    /** Listens on a port of the adapter's address, and tells whether that was free. */
    boolean listen(int port);

    void resolveAddress(IaAddress peer, int port, int timeoutMillis);

    void resolveRoute(int timeoutMillis);

    /** Makes the owner's queue pair ready to send, on the path that the kernel has agreed with the peer. */
    void connectQueuePair(CmEndpoint owner, CmaConnParams own, CmaConnParams peers);

    void connect(CmaConnParams offer);

    void accept(CmaConnParams offer);

    /** Confirms the peer's accept. No event follows. */
    void establish();

    /** Does not fail: the peer may have given up already. */
    void reject(byte[] privateData);

    /** Starts a disconnect, or answers the peer's, and tells whether there was a connection to end. */
    boolean disconnect();

    /** Frees it. The kernel rejects or disconnects a peer that has not been told, with no private data. */
    void destroy();
}
