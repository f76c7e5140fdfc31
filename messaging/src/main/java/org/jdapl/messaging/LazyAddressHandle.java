package org.jdapl.messaging;

import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.DatException;
import org.jspecify.annotations.Nullable;

/** The address handle of a link. Another thread makes it, since on RoCE that can take a second. */
final class LazyAddressHandle {
    private final MessengerLoop engine;
    private final PeerSession link;
    private @Nullable AddressHandle handle;
    private boolean sought;
    private boolean closed;

    LazyAddressHandle(MessengerLoop engine, PeerSession link) {
        this.engine = engine;
        this.link = link;
    }

    /** Returns null until it has been found, and the link is then made ready. */
    @Nullable
    AddressHandle handle() {
        if (!sought) {
            sought = true;
            engine.finders.execute(this::find);
        }
        return handle;
    }

    void close() {
        closed = true;
        if (handle != null) {
            handle.close();
        }
    }

    private void find() {
        try {
            AddressHandle found = engine.port.zone.createAddressHandle(link.contact.address());
            engine.inform(() -> {
                handle = found;
                if (closed) {
                    found.close();
                }
                engine.links.makeReady(link);
            });
        } catch (DatException e) {
            engine.inform(() -> link.onNoRoute(e));
        }
    }
}
