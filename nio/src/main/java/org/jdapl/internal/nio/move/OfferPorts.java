package org.jdapl.internal.nio.move;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Keeps an {@link OfferPort} open for as long as a listener or an accepted connection uses its number. Listeners on different
 * addresses share one, and a connection can still move after its listener has closed.
 */
final class OfferPorts {
    private final MoveContext context;

    @GuardedBy("this")
    private final Map<Key, Shared> ports = new HashMap<>();

    private record Key(Route route, int number) {}

    private static final class Shared {
        final OfferPort port;
        int users;

        Shared(OfferPort port) {
            this.port = port;
        }
    }

    OfferPorts(MoveContext context) {
        this.context = context;
    }

    /** {@link #release} must follow, or {@link OfferPort#remove} for a connection. */
    synchronized OfferPort acquire(Route route, int number) {
        Shared shared = ports.computeIfAbsent(
                new Key(route, number),
                key -> new Shared(new OfferPort(context, route, number, () -> release(route, number))));
        if (shared.users++ == 0) {
            shared.port.open();
        }
        return shared.port;
    }

    synchronized void release(Route route, int number) {
        Key key = new Key(route, number);
        Shared shared = Objects.requireNonNull(ports.get(key));
        if (--shared.users == 0) {
            ports.remove(key);
            shared.port.close();
        }
    }
}
