package org.jdapl.internal.nio.move;

import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says on which route a connection may move. Whoever reaches a route and knows a connection's ports can claim it, so a route
 * takes only the connections whose TCP peer is where those parties are.
 */
final class TrustPolicy {
    private final NioSettings settings;
    private final @Nullable Route local;
    private final @Nullable Route remote;

    TrustPolicy(MoveContext context) {
        settings = context.settings();
        local = settings.localEntry()
                .map(entry -> new Route(context, entry, false))
                .orElse(null);
        remote = settings.remoteEntry()
                .map(entry -> new Route(context, entry, true))
                .orElse(null);
    }

    /** Returns null if the connection must stay on TCP. */
    @Nullable
    Route routeFor(InetAddress own, InetAddress peer) {
        boolean listed = isListed(peer);
        // In a shared directory, a loopback address may be that of another container.
        boolean near = settings.sharesDirectory()
                ? listed && (remote == null || peer.equals(own))
                : peer.isLoopbackAddress() || peer.equals(own);
        if (near && local != null) {
            return local;
        }
        return listed ? remote : null;
    }

    /** Returns the routes that the connections of a listener may take. */
    List<Route> routesFor(InetAddress bound) {
        boolean reachesSubnets =
                !bound.isLoopbackAddress() && !settings.subnets().isEmpty();
        return Stream.of(reachesSubnets || !settings.sharesDirectory() ? local : null, reachesSubnets ? remote : null)
                .filter(Objects::nonNull)
                .toList();
    }

    private boolean isListed(InetAddress peer) {
        return !settings.subnets().isEmpty()
                && !peer.isLoopbackAddress()
                && settings.subnets().stream().anyMatch(subnet -> subnet.contains(peer));
    }
}
