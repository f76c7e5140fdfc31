package org.jdapl.dat;

import java.util.Optional;
import java.util.Set;

/**
 * A key to a part of a region, which can be moved and revoked far faster than memory is registered (C's RMR).
 * {@link Endpoint#postBind} gives it a range and privileges, for the peer of that endpoint alone. It is unbound by
 * {@link Endpoint#postUnbind}, by the peer's send with invalidate, by the end of that connection, and by closing the
 * region.
 *
 * <p>Each bind has a new key; keys repeat after 256 binds. Closing ({@code dat_rmr_free}) revokes it at once, and fails
 * a bind or unbind that is outstanding.
 */
public interface MemoryWindow extends DatObject {
    /** Returns the zone that this window belongs to. */
    ProtectionZone zone();

    /**
     * Returns the region that this window is bound to, counting binds and unbinds from their posting
     * ({@code dat_rmr_query}).
     */
    Optional<LocalMemoryRegion> region();

    /** Returns what the peer may do through this window, which is nothing while the window is unbound. */
    Set<Privilege> privileges();

    /**
     * Returns the range and key of the latest bind, for the peer. A send that is posted after the bind may carry it.
     *
     * @throws DatException {@code INVALID_STATE} before the first bind, and after an unbind was posted
     */
    RemoteRegion remote();
}
