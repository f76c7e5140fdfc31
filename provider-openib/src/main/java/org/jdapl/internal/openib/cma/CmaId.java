package org.jdapl.internal.openib.cma;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmEndpoint;

/**
 * An {@code rdma_cm_id} with no QP attached. Callers hold the control lock. No method waits for a peer, and a method
 * that fails throws a {@link DatException}.
 */
interface CmaId {
    /**
     * Sets the handler, which runs under the control lock. Events may still arrive after {@link #destroy}.
     */
    void onEvent(Consumer<CmaEvent> handler);

    /** Returns the address that a request came from. */
    IaAddress peer();

    boolean isIwarp();

    /** Listens on a port of the id's address, and tells whether the port was free. */
    boolean listen(int port);

    void resolveAddress(IaAddress peer, int port, int timeoutMillis);

    /** Starts to resolve the route. An event reports a failure of the library too. */
    void resolveRoute(int timeoutMillis);

    /** Starts to connect the owner's queue pair, on the path that the kernel has agreed with the peer. */
    void connectQueuePair(CmEndpoint owner, CmaConnParams ownParams, CmaConnParams peerParams);

    /** Sends the request. An event may report a failure of the library too. */
    void connect(CmEndpoint owner, CmaConnParams params);

    void accept(CmaConnParams params);

    /** Confirms the peer's accept, which iWARP does not need. No event follows. */
    void establish();

    /** See {@link org.jdapl.internal.openib.queue.VerbsQueuePair#repeatFirstMarker}. */
    void repeatFirstMarker(CmEndpoint owner);

    /** Rejects a request. A failure is ignored, because the peer may have given up already. */
    void reject(byte[] privateData);

    /** Starts a disconnect, or answers the peer's, and tells whether there was a connection to end. */
    boolean disconnect();

    /** Starts to free the id. The kernel rejects or disconnects a peer that has not been told, with no private data. */
    void destroy();

    /** Returns a future that completes, on any thread, when {@link #destroy} has freed the id and its port. */
    CompletableFuture<Void> destroyed();
}
