package org.jdapl.internal.proxy.wire;

import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.device.QueuePair;

/** What a proxy says unasked. Most stand for the calls of the two ports that have the same names. */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public final class Notices {
    private Notices() {}

    /** The last word before the proxy closes the socket. */
    public record Dismissed(String reason) {}

    public record DeviceFailed(EventType type, String reason) {}

    public record PairBroken(int pair, String reason) {}

    public record PeerLeft(int pair, boolean orderly) {}

    /** Ends a search, with an empty text if it has succeeded. */
    public record RouteSought(int route, String failure) {}

    public record Requested(int listener, int request, IaAddress address, ServiceType type, byte[] privateData) {}

    public record Agreed(int connection, QueuePair.ConnectParams terms) {}

    /** Asks for {@link Requests.Ready}. */
    public record AwaitingReady(int connection) {}

    public record Established(int connection, byte[] privateData) {}

    public record Ended(int connection, EventType type, byte[] privateData, String reason) {}

    /** One client, for the status. */
    public record ClientReport(
            int process,
            int user,
            String entry,
            Locality locality,
            IaAddress address,
            Holdings holdings,
            Traffic traffic) {}

    public record Holdings(int objects, int endpoints, int regions, long pinnedBytes) {}

    /** What has succeeded, and how many operations have failed. */
    public record Traffic(
            long connections, long requests, long requestBytes, long receives, long receiveBytes, long failures) {}
}
