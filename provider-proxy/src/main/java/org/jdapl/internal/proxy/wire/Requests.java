package org.jdapl.internal.proxy.wire;

import java.util.Set;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;

/**
 * The requests that a client sends to the proxy. A request names an object by the id that the proxy gave it, and the id
 * 0 means none.
 *
 * <p>{@link Codec} sends each record's simple name and its components in order, and those bytes are released. So do not
 * rename a record or reorder its components. In the records' names, "zone" means PD, "pair" QP, "pool" SRQ, "route"
 * address handle, and "queue" CQ or work queue.
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public final class Requests {
    private Requests() {}

    /**
     * The {@code dat.conf} entry that a client wants to open, and what the client's process could do without a proxy.
     *
     * @param library the name of a library that the entry's provider serves
     * @param wanted the locality. HST leaves the choice to the proxy
     * @param reachesDevice whether the process can open the device and lock memory
     * @param farFromDevice whether the process runs only on NUMA nodes other than the device's
     * @param fabric the fabric's name, as the client's own driver gives it
     */
    public record Wish(
            String name,
            String library,
            String adapterParameters,
            Locality wanted,
            boolean reachesDevice,
            boolean farFromDevice,
            String fabric) {}

    /** Opens an adapter, of which each socket has at most one. The reply carries the file of the doorbell page. */
    public record Open(Wish wish) {}

    /** Queries the attributes of an adapter without opening it. */
    public record Describe(Wish wish) {}

    /** Queries the proxy's clients. One {@link Notices.ClientReport} for each client precedes the reply. */
    public record AskStatus() {}

    /** Queries the addresses of the port and of the adapter. */
    public record AskAddresses() {}

    /** Queries the CM's counts of retransmissions and duplicates. */
    public record AskRepeats() {}

    /** Creates a protection domain. */
    public record CreateZone() {}

    /** Registers a memory region, whose file accompanies the request. */
    public record CreateRegion(int pd, long length, Set<Privilege> privileges) {}

    /** Creates a memory window. */
    public record CreateWindow(int pd) {}

    /** Starts to resolve an address handle. {@link Notices.RouteSought} reports the outcome. */
    public record FindRoute(int pd, QueuePairAddress peer) {}

    /** Creates an SRQ. The reply carries the file of its slot ring. */
    public record CreatePool(int pd, int depth, int maxSegments) {}

    /**
     * The attributes of a QP's send queue or receive queue.
     *
     * @param cq the index of its CQ on the doorbell page
     */
    public record QueueShape(int cq, int depth, int maxSegments, boolean waitsForSolicited) {}

    /** Creates a QP. The reply carries a file with the send queue's slot ring, followed by the receive queue's. */
    public record CreatePair(int pd, ServiceType type, QueueShape requests, QueueShape receives, int srq) {}

    /**
     * Creates a QP whose file also has a {@link QueueStatus} for each queue. Only a proxy that repeats tags knows this.
     */
    public record CreatePairWithStatus(CreatePair pair) {}

    /** Stops a QP. */
    public record StopPair(int qp) {}

    /** Restarts a stopped UD QP. */
    public record RestartPair(int qp) {}

    /** Frees any object that has an id. This abandons a connection, and refuses a connection request. */
    public record Free(int id) {}

    /** Frees a CQ. */
    public record FreeQueue(int cq) {}

    /** Starts to listen on a connection qualifier. */
    public record Listen(long qualifier) {}

    /**
     * The client's endpoint in a connect or an accept.
     *
     * @param qp 0 for a UD endpoint in MSS mode
     * @param receiver in MSS mode, the QP in the client's process
     */
    public record Owner(int qp, ServiceType type, int rdmaReadsIn, int rdmaReadsOut, QueuePairAddress receiver) {}

    /** Starts to connect. */
    public record Connect(Owner endpoint, IaAddress address, long qualifier, byte[] privateData) {}

    /** Accepts a connection request. */
    public record Accept(int request, Owner endpoint, byte[] privateData) {}

    /** Rejects a connection request. */
    public record Reject(int request, byte[] privateData) {}

    /** Reports, in MSS mode, that the QP in the client's process is connected. */
    public record Ready(int connection) {}

    /** Ends an established connection. */
    public record Disconnect(int connection) {}
}
