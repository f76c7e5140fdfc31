package org.jdapl.messaging;

import java.util.concurrent.RejectedExecutionException;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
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
        assert loop.holdsLock();
        if (!requested) {
            requested = true;
            try {
                MessengerThreads.execute(loop.resolvers, this::resolve);
            } catch (DatException e) {
                fail(e);
            }
        }
        return handle;
    }

    void close() {
        assert loop.holdsLock();
        closed = true;
        if (handle != null) {
            closeElsewhere(handle);
        }
    }

    /** Closing may wait for a proxy, which the loop must not. */
    private void closeElsewhere(AddressHandle unused) {
        try {
            MessengerThreads.execute(loop.resolvers, unused::close);
        } catch (DatException | RejectedExecutionException noThread) {
            unused.close();
        }
    }

    private void resolve() {
        assert !loop.holdsLock();
        try {
            AddressHandle resolved = loop.transport.zone().createAddressHandle(session.contact.address());
            loop.submitEvenIfClosing(() -> {
                handle = resolved;
                if (closed) {
                    closeElsewhere(resolved);
                }
                loop.sessions.makeReady(session);
            });
        } catch (DatException e) {
            fail(e);
        }
    }

    private void fail(DatException cause) {
        MessagingException.Reason reason = cause.type() == ReturnType.INSUFFICIENT_RESOURCES
                ? MessagingException.Reason.NO_RESOURCES
                : MessagingException.Reason.PEER_UNREACHABLE;
        loop.submitEvenIfClosing(() -> session.onUnreachable(reason, "cannot be reached: " + cause.getMessage()));
    }
}
