package org.jdapl.internal.proxy.wire;

import java.util.Set;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;

/** What a client asks. Objects are named by the ids that the proxy gave them, and 0 names none. */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public final class Requests {
    private Requests() {}

    /**
     * An entry, and what its process could do by itself.
     *
     * @param library one that the entry's provider serves
     * @param wanted HST leaves the choice to the proxy
     * @param reachesDevice whether it can open the device and lock memory
     * @param farFromDevice whether it runs on other NUMA nodes only
     * @param fabric as its own driver names it
     */
    public record Wish(
            String name,
            String library,
            String adapterParameters,
            Locality wanted,
            boolean reachesDevice,
            boolean farFromDevice,
            String fabric) {}

    /** Opens the connection's one adapter. The reply brings the board. */
    public record Open(Wish wish) {}

    public record Describe(Wish wish) {}

    /** Is answered with a notice for each client. */
    public record AskStatus() {}

    public record AskAddresses() {}

    public record AskRepeats() {}

    public record CreateZone() {}

    /** Comes with the region's file. */
    public record CreateRegion(int zone, long length, Set<Privilege> privileges) {}

    public record CreateWindow(int zone) {}

    /** A notice follows the reply. */
    public record FindRoute(int zone, QueuePairAddress peer) {}

    /** The reply brings the slots. */
    public record CreatePool(int zone, int depth, int maxSegments) {}

    /**
     * One queue of a pair.
     *
     * @param queue the place on the board that hears of its completions
     */
    public record QueueShape(int queue, int depth, int maxSegments, boolean waitsForSolicited) {}

    /** The reply brings the slots of the requests and, behind them, those of the receives. */
    public record CreatePair(int zone, ServiceType type, QueueShape requests, QueueShape receives, int pool) {}

    public record StopPair(int pair) {}

    public record RestartPair(int pair) {}

    /** Frees any object. For a connection that is abandoning it, and for a peer's request refusing it. */
    public record Free(int id) {}

    public record FreeQueue(int queue) {}

    public record Listen(long qualifier) {}

    /**
     * The endpoint of a connect or an accept.
     *
     * @param pair none for a datagram endpoint with MSS
     * @param receiver with MSS, the queue pair in the client's process
     */
    public record Owner(int pair, ServiceType type, int rdmaReadsIn, int rdmaReadsOut, QueuePairAddress receiver) {}

    public record Connect(Owner owner, IaAddress address, long qualifier, byte[] privateData) {}

    public record Accept(int request, Owner owner, byte[] privateData) {}

    public record Reject(int request, byte[] privateData) {}

    /** With MSS: the queue pair in the client's process is connected. */
    public record Ready(int connection) {}

    public record Disconnect(int connection) {}
}
