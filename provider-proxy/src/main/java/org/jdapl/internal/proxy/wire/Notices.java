package org.jdapl.internal.proxy.wire;

import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.proxy.wire.Replies.Repeats;

/**
 * The messages that the proxy sends unasked. Most of them forward a callback of the device SPI or the CM SPI.
 *
 * <p>{@link Codec} sends each record's simple name and its components in order, and those bytes are released. So do not
 * rename a record or reorder its components. In the records' names, "pair" means QP and "route" address handle.
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public final class Notices {
    private Notices() {}

    /** The proxy disconnects the client. This is the last message before the proxy closes the socket. */
    public record Dismissed(String reason) {}

    /** The device has an asynchronous error that belongs to no QP. */
    public record DeviceFailed(EventType type, String reason) {}

    /** A QP has an asynchronous error. */
    public record PairBroken(int qp, String reason) {}

    /** The adapter of a QP's peer is gone. */
    public record PeerLeft(int qp, boolean orderly) {}

    /** The device has lost another adapter. Only a client that tags its requests gets this. */
    public record AdapterLost(FabricAddress peer, String reason) {}

    /** A QP cannot reach its peer. Only a client that tags its requests gets this. */
    public record PeerUnreachable(int qp, String reason) {}

    /** The resolution of an address handle has ended. The failure is empty if it succeeded. */
    public record RouteSought(int addressHandle, String failure) {}

    /** The resolution of an address handle has failed. Only a client that tags its requests gets this. */
    public record RouteFailed(int addressHandle, ReturnType type, String reason) {}

    /** The CM's counts have changed. Only a client that tags its requests gets this, before a connection's outcome. */
    public record Repeated(Repeats counts) {}

    /** A connection request has arrived. */
    public record Requested(int listener, int request, IaAddress address, ServiceType type, byte[] privateData) {}

    /** The CM has negotiated the parameters with which to connect a QP. */
    public record Agreed(int connection, QueuePair.ConnectParams params) {}

    /** The CM waits for {@link Requests.Ready}. */
    public record AwaitingReady(int connection) {}

    /** A connection is established. */
    public record Established(int connection, byte[] privateData) {}

    /** A connection, or the attempt at one, has ended. */
    public record Ended(int connection, EventType type, byte[] privateData, String reason) {}

    /** The status of one client. */
    public record ClientReport(
            int process,
            int user,
            String entry,
            Locality locality,
            IaAddress address,
            Holdings holdings,
            Traffic traffic) {}

    /** The resources that a client has in the proxy. */
    public record Holdings(int objects, int endpoints, int regions, long pinnedBytes) {}

    /** A client's counters. All but the last count successes. */
    public record Traffic(
            long connections, long requests, long requestBytes, long receives, long receiveBytes, long failures) {}
}
