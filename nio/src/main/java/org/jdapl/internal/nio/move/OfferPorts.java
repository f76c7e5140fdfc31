package org.jdapl.internal.nio.move;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Keeps an {@link OfferPort} of one route open for as long as a listener or an accepted connection uses its number. Listeners on different
 * addresses share one, and a connection can still move after its listener has closed.
 */
final class OfferPorts {
    private final MoveContext context;
    private final Route route;

    @GuardedBy("this")
    private final Map<Integer, Shared> ports = new HashMap<>();

    private static final class Shared {
        final OfferPort port;
        int users;

        Shared(OfferPort port) {
            this.port = port;
        }
    }

    OfferPorts(MoveContext context, Route route) {
        this.route = route;
        this.context = context;
    }

    /** {@link #release} must follow, or {@link OfferPort#remove} for a connection. */
    synchronized OfferPort acquire(int number) {
        Shared shared = ports.computeIfAbsent(
                number, key -> new Shared(new OfferPort(context, route, number, () -> release(number))));
        if (shared.users++ == 0) {
            shared.port.open();
        }
        return shared.port;
    }

    synchronized void release(int number) {
        Shared shared = Objects.requireNonNull(ports.get(number));
        if (--shared.users == 0) {
            ports.remove(number);
            shared.port.close();
        }
    }
}
