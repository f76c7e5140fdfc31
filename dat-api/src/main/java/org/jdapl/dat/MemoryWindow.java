package org.jdapl.dat;

import java.util.Optional;
import java.util.Set;

/**
 * Gives one peer temporary access to a part of a region (C's remote memory region, RMR). Moving or revoking a window is
 * far faster than registering memory.
 *
 * <p>{@link Endpoint#postBind} binds the window to a range, with privileges that apply only to the peer of that
 * endpoint. Each bind gives the window a new key, which you send to the peer. Keys repeat after 256 binds. The window
 * becomes unbound when you call {@link Endpoint#postUnbind}, when the peer's
 * {@linkplain Endpoint#postSendWithInvalidate send with invalidate} arrives, when the connection ends, or when the
 * region is closed.
 *
 * <p>Closing the window ({@code dat_rmr_free}) revokes its key at once, and fails any outstanding bind or unbind.
 */
public interface MemoryWindow extends DatObject {
    /** Returns the zone that this window belongs to. */
    ProtectionZone zone();

    /**
     * Returns the region that this window is bound to, or empty if it is unbound ({@code dat_rmr_query}). The result
     * changes as soon as a bind or an unbind is posted, before that operation completes.
     */
    Optional<LocalMemoryRegion> region();

    /** Returns what the peer may do through this window, which is nothing while the window is unbound. */
    Set<Privilege> privileges();

    /**
     * Returns the range and key of the latest bind, to give to the peer. You need not wait for the bind to complete: a
     * send that is posted after the bind may carry the key.
     *
     * @throws DatException {@code INVALID_STATE} before the first bind, and after an unbind was posted
     */
    RemoteRegion remote();
}
