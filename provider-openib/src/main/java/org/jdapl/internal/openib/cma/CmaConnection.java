package org.jdapl.internal.openib.cma;

import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.AbstractCmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jspecify.annotations.Nullable;

/** One connection or attempt over rdma_cm. Each event of its id either is the next step, or ends the connection. */
final class CmaConnection extends AbstractCmConnection {
    /** Long enough for the kernel to retransmit a lost disconnect request once. */
    static final long DISCONNECT_MILLIS = 5000;

    /** iWARP ends a connection in the same way for all these causes. */
    private static final String IWARP_ENDS = " disconnected, or its process ended, or an iWARP adapter refused a"
            + " request, such as a send that found no receive";

    /** The delay of {@link CmaId#repeatFirstMarker}. By then the peer's accept has returned, even on a busy host. */
    private static final long REPEAT_MARKER_MILLIS = 750;

    /** The steps within the state {@code SETTING_UP}. */
    private enum Step {
        RESOLVING_ADDRESS,
        RESOLVING_ROUTE,
        CONNECTING,
        ACCEPTING,
        /** The set-up failed inside one of the owner's own calls, and a timer is about to report that. */
        FAILING
    }

    private final CmaId id;
    private final CmaConnParams params;
    private Step step = Step.FAILING;
    private @Nullable Target target;
    private int tries;

    /** The destination of the active side. */
    record Target(IaAddress address, int port, CmaSettings settings) {}

    CmaConnection(CmaId id, Scheduler scheduler, Log log, CmEndpoint owner, byte[] privateData, String peerName) {
        super(scheduler, log, peerName);
        this.id = id;
        params = CmaConnParams.of(owner, privateData);
        attach(owner);
        id.onEvent(this::onEvent);
    }

    void connect(Target destination) {
        target = destination;
        step = Step.RESOLVING_ADDRESS;
        try {
            resolve();
        } catch (DatException e) {
            if (e.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                close();
                throw e;
            }
            failSoon(EventType.UNREACHABLE, unreachable(e.getMessage()));
        }
    }

    /** Starts to accept. This throws only for a shortage, and the request is then still unanswered. */
    void accept(CmaConnParams request) {
        step = Step.ACCEPTING;
        CmaConnParams agreed = params.limitedBy(request);
        try {
            id.connectQueuePair(owner(), agreed, request);
        } catch (DatException e) {
            if (e.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                throw e;
            }
            failAccept(e.getMessage());
            return;
        }
        whenConnected(() -> {
            try {
                id.accept(agreed);
            } catch (DatException e) {
                failAccept(e.getMessage());
            }
        });
    }

    void failAccept(String cause) {
        failSoon(EventType.ACCEPT_COMPLETION_ERROR, "cannot accept the request of " + peerName() + ": " + cause);
    }

    @Override
    protected void onDisconnect() {
        if (id.disconnect()) {
            endAfter(
                    DISCONNECT_MILLIS,
                    EventType.DISCONNECTED,
                    "this side disconnected, and " + peerName() + " did not confirm the disconnect");
        } else {
            endAfter(0, EventType.DISCONNECTED, "this side disconnected");
        }
    }

    @Override
    protected void onAbandon() {
        if (state() == State.SETTING_UP) {
            close();
        } else {
            // The id stays until the peer confirms, because the kernel retransmits a disconnect only while the id
            // exists.
            disconnect();
        }
    }

    @Override
    protected void afterEnd(State previous) {
        // The reply to the peer's disconnect promises that our QP has stopped, which is true only now.
        if (previous != State.SETTING_UP) {
            id.disconnect();
        }
        id.destroy();
    }

    private void onEvent(CmaEvent event) {
        try {
            switch (state()) {
                case SETTING_UP -> whileSettingUp(event);
                case CONNECTED -> whileConnected(event);
                case DISCONNECTING -> end(EventType.DISCONNECTED, "this side disconnected");
                case ENDED -> {}
            }
        } catch (DatException e) {
            endAttempt(e);
        }
    }

    private void whileSettingUp(CmaEvent event) {
        switch (step) {
            case RESOLVING_ADDRESS, RESOLVING_ROUTE -> whileResolving(event);
            case CONNECTING -> whileConnecting(event);
            case ACCEPTING -> whileAccepting(event);
            case FAILING -> {}
        }
    }

    private void whileResolving(CmaEvent event) {
        boolean address = step == Step.RESOLVING_ADDRESS;
        int error = address ? RdmacmAbi.RDMA_CM_EVENT_ADDR_ERROR : RdmacmAbi.RDMA_CM_EVENT_ROUTE_ERROR;
        if (address && event.type() == RdmacmAbi.RDMA_CM_EVENT_ADDR_RESOLVED) {
            step = Step.RESOLVING_ROUTE;
            tries = 0;
            resolve();
        } else if (!address && event.type() == RdmacmAbi.RDMA_CM_EVENT_ROUTE_RESOLVED) {
            step = Step.CONNECTING;
            id.connect(owner(), params);
        } else if (event.type() == error
                && event.status() == -RdmacmAbi.ETIMEDOUT
                && tries < retryPolicy().tries()) {
            resolve();
        } else {
            endAttempt(event);
        }
    }

    private void resolve() {
        tries++;
        Target destination = Objects.requireNonNull(target);
        if (step == Step.RESOLVING_ADDRESS) {
            id.resolveAddress(
                    destination.address(), destination.port(), retryPolicy().timeoutMillis());
        } else {
            id.resolveRoute(retryPolicy().timeoutMillis());
        }
    }

    private CmaSettings.RetryPolicy retryPolicy() {
        CmaSettings settings = Objects.requireNonNull(target).settings();
        return step == Step.RESOLVING_ADDRESS ? settings.address() : settings.route();
    }

    private void whileConnecting(CmaEvent event) {
        switch (event.type()) {
            case RdmacmAbi.RDMA_CM_EVENT_CONNECT_RESPONSE -> {
                id.connectQueuePair(owner(), params.limitedBy(event.params()), event.params());
                whenConnected(() -> confirm(event.params().privateData()));
            }
            case RdmacmAbi.RDMA_CM_EVENT_REJECTED -> rejected(event);
            default -> {
                if (id.isIwarp()) {
                    whileConnectingByIwarp(event);
                } else {
                    endAttempt(event);
                }
            }
        }
    }

    /** On iWARP the reply establishes the connection, and the driver has made the QP ready by then. */
    private void whileConnectingByIwarp(CmaEvent event) {
        if (event.type() == RdmacmAbi.RDMA_CM_EVENT_ESTABLISHED) {
            id.connectQueuePair(owner(), params.limitedBy(event.params()), event.params());
            // The owner may end the connection within this call.
            establish(event.params().privateData());
            if (state() == State.CONNECTED) {
                setTimer(REPEAT_MARKER_MILLIS, () -> id.repeatFirstMarker(owner()));
            }
        } else if (event.status() == -RdmacmAbi.ETIMEDOUT) {
            end(
                    EventType.TIMED_OUT,
                    peerName() + " has not answered in the time that the iWARP driver allows: " + event.description());
        } else {
            endAttempt(event);
        }
    }

    private void confirm(byte[] privateData) {
        try {
            id.establish();
        } catch (DatException e) {
            endAttempt(e);
            return;
        }
        establish(privateData);
    }

    private void rejected(CmaEvent event) {
        Optional<byte[]> data = CmaWire.applicationData(event);
        if (data.isPresent()) {
            end(EventType.PEER_REJECTED, data.get(), peerName() + " rejected the request");
        } else if (CmaWire.hasNoListener(event)) {
            end(
                    EventType.NON_PEER_REJECTED,
                    "nothing listens on " + peerName()
                            + " with cma; a cma adapter cannot connect to a listener that uses scm, ucm or mcm");
        } else {
            end(EventType.NON_PEER_REJECTED, "the request to " + peerName() + " was refused: " + event.description());
        }
    }

    /** Ends the attempt for a call that has failed on this side, which says nothing of the peer. */
    private void endAttempt(DatException failure) {
        end(EventType.UNREACHABLE, "cannot connect to " + peerName() + ": " + failure.getMessage());
    }

    private void endAttempt(CmaEvent event) {
        end(
                event.type() == RdmacmAbi.RDMA_CM_EVENT_DEVICE_REMOVAL ? EventType.BROKEN : EventType.UNREACHABLE,
                unreachable(event.description()));
    }

    private void whileAccepting(CmaEvent event) {
        if (event.type() == RdmacmAbi.RDMA_CM_EVENT_ESTABLISHED) {
            establish(NO_DATA);
        } else {
            // Data may have overtaken the confirmation. Unless the owner has seen such data, it reports an accept
            // error.
            whileConnected(event);
        }
    }

    private void whileConnected(CmaEvent event) {
        // A passive side that gives up before our confirmation reaches it sends a reject.
        if (event.type() == RdmacmAbi.RDMA_CM_EVENT_DISCONNECTED || event.type() == RdmacmAbi.RDMA_CM_EVENT_REJECTED) {
            end(
                    EventType.DISCONNECTED,
                    peerName()
                            + (event.type() == RdmacmAbi.RDMA_CM_EVENT_REJECTED
                                    ? " gave up the connection: " + event.description()
                                    : id.isIwarp() ? IWARP_ENDS : " disconnected, or its process ended"));
        } else {
            end(EventType.BROKEN, "the connection to " + peerName() + " was lost: " + event.description());
        }
    }

    private String unreachable(String cause) {
        return peerName() + " cannot be reached: " + cause;
    }

    /**
     * Unlike {@link #endSoon}, this method keeps the id until the owner has stopped its QP, since a destroy tells the
     * peer.
     */
    private void failSoon(EventType type, String reason) {
        step = Step.FAILING;
        endAfter(0, type, reason);
    }

    private void endAfter(long millis, EventType type, String reason) {
        setTimer(millis, () -> end(type, reason));
    }
}
