package org.jdapl.messaging;

import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.DatException;
import org.jspecify.annotations.Nullable;

/** The address handle of a session. A resolver thread creates it, because on RoCE that can take a second. */
final class LazyAddressHandle {
    private final MessengerLoop loop;
    private final PeerSession session;
    private @Nullable AddressHandle handle;
    private boolean requested;
    private boolean closed;

    LazyAddressHandle(MessengerLoop loop, PeerSession session) {
        this.loop = loop;
        this.session = session;
    }

    /** Returns null until the handle has been created. The session is then scheduled to transmit. */
    @Nullable
    AddressHandle handle() {
        assert loop.isLoopThread();
        if (!requested) {
            requested = true;
            loop.resolvers.execute(this::resolve);
        }
        return handle;
    }

    void close() {
        assert loop.isLoopThread();
        closed = true;
        if (handle != null) {
            handle.close();
        }
    }

    private void resolve() {
        assert !loop.isLoopThread();
        try {
            AddressHandle resolved = loop.transport.zone().createAddressHandle(session.contact.address());
            loop.submitEvenIfClosing(() -> {
                handle = resolved;
                if (closed) {
                    resolved.close();
                }
                loop.sessions.makeReady(session);
            });
        } catch (DatException e) {
            loop.submitEvenIfClosing(() -> session.onResolveFailure(e));
        }
    }
}
