package org.jdapl.internal.openib.cma;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jspecify.annotations.Nullable;

/** One connection or attempt over rdma_cm. An event either is the next step, or ends it. */
final class CmaConnection implements CmConnection {
    /** Long enough for the kernel to repeat a lost disconnect once. */
    static final long DISCONNECT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private enum State {
        RESOLVING_ADDRESS,
        RESOLVING_ROUTE,
        CONNECTING,
        ACCEPTING,
        /** It failed inside the owner's own call, and is about to say so. */
        FAILING,
        CONNECTED,
        DISCONNECTING,
        ENDED
    }

    private final CmaId id;
    private final Scheduler scheduler;
    private final CmEndpoint owner;
    private final CmaConnParams offer;
    private final String peerName;
    private State state = State.FAILING;
    private @Nullable Target target;
    private Scheduler.@Nullable Timer timer;
    private int tries;
    private boolean abandoned;

    /** Where an active side is going. */
    record Target(IaAddress address, int port, CmaSettings settings) {}

    CmaConnection(CmaId id, Scheduler scheduler, CmEndpoint owner, byte[] privateData, String peerName) {
        this.id = id;
        this.scheduler = scheduler;
        this.owner = owner;
        this.peerName = peerName;
        offer = CmaConnParams.of(owner, privateData);
        id.onEvent(this::onEvent);
    }

    void connect(Target where) {
        target = where;
        state = State.RESOLVING_ADDRESS;
        try {
            resolve();
        } catch (DatException e) {
            failSoon(EventType.UNREACHABLE, peerName + " cannot be reached: " + e.getMessage());
        }
    }

    void accept(CmaConnParams request) {
        state = State.ACCEPTING;
        try {
            CmaConnParams agreed = offer.limitedBy(request);
            id.connectQueuePair(owner, agreed, request);
            id.accept(agreed);
        } catch (DatException e) {
            // The kernel keeps quiet about a request that is withdrawn, and only refuses the accept.
            failAccept(e.getMessage());
        }
    }

    void failAccept(String cause) {
        failSoon(EventType.ACCEPT_COMPLETION_ERROR, peerName + " seems to have given up its request: " + cause);
    }

    @Override
    public void disconnect() {
        state = State.DISCONNECTING;
        if (id.disconnect()) {
            endAfter(
                    DISCONNECT_NANOS,
                    EventType.DISCONNECTED,
                    "this side disconnected, and " + peerName + " did not confirm it");
        } else {
            endAfter(0, EventType.DISCONNECTED, "this side disconnected");
        }
    }

    @Override
    public void abandon() {
        abandoned = true;
        switch (state) {
            // The id stays until the peer confirms, as the kernel repeats a lost disconnect only while it is there.
            case CONNECTED -> disconnect();
            case DISCONNECTING, ENDED -> {}
            default -> end(EventType.DISCONNECTED, "");
        }
    }

    private void onEvent(CmaEvent event) {
        try {
            switch (state) {
                case RESOLVING_ADDRESS, RESOLVING_ROUTE -> whileResolving(event);
                case CONNECTING -> whileConnecting(event);
                case ACCEPTING -> whileAccepting(event);
                case CONNECTED -> whileConnected(event);
                case DISCONNECTING -> end(EventType.DISCONNECTED, "this side disconnected");
                case FAILING, ENDED -> {}
            }
        } catch (DatException e) {
            end(EventType.UNREACHABLE, peerName + " cannot be reached: " + e.getMessage());
        }
    }

    private void whileResolving(CmaEvent event) {
        boolean address = state == State.RESOLVING_ADDRESS;
        int error = address ? RdmacmAbi.RDMA_CM_EVENT_ADDR_ERROR : RdmacmAbi.RDMA_CM_EVENT_ROUTE_ERROR;
        if (address && event.type() == RdmacmAbi.RDMA_CM_EVENT_ADDR_RESOLVED) {
            state = State.RESOLVING_ROUTE;
            tries = 0;
            resolve();
        } else if (!address && event.type() == RdmacmAbi.RDMA_CM_EVENT_ROUTE_RESOLVED) {
            state = State.CONNECTING;
            id.connect(offer);
        } else if (event.type() == error
                && event.status() == -RdmacmAbi.ETIMEDOUT
                && tries < patience().tries()) {
            resolve();
        } else {
            endAttempt(event);
        }
    }

    private void resolve() {
        tries++;
        Target where = Objects.requireNonNull(target);
        if (state == State.RESOLVING_ADDRESS) {
            id.resolveAddress(where.address(), where.port(), patience().millis());
        } else {
            id.resolveRoute(patience().millis());
        }
    }

    private CmaSettings.RetryPolicy patience() {
        CmaSettings settings = Objects.requireNonNull(target).settings();
        return state == State.RESOLVING_ADDRESS ? settings.address() : settings.route();
    }

    private void whileConnecting(CmaEvent event) {
        switch (event.type()) {
            case RdmacmAbi.RDMA_CM_EVENT_CONNECT_RESPONSE -> {
                id.connectQueuePair(owner, offer.limitedBy(event.offer()), event.offer());
                id.establish();
                state = State.CONNECTED;
                owner.established(event.offer().privateData());
            }
            case RdmacmAbi.RDMA_CM_EVENT_REJECTED -> rejected(event);
            default -> endAttempt(event);
        }
    }

    private void rejected(CmaEvent event) {
        Optional<byte[]> data = CmaWire.applicationData(event);
        if (data.isPresent()) {
            end(EventType.PEER_REJECTED, data.get(), peerName + " rejected the request");
        } else if (event.status() == CmaWire.INVALID_SERVICE_ID) {
            end(EventType.NON_PEER_REJECTED, "nothing listens on " + peerName);
        } else {
            end(EventType.NON_PEER_REJECTED, peerName + " could not take the request: " + event.description());
        }
    }

    private void endAttempt(CmaEvent event) {
        end(
                event.type() == RdmacmAbi.RDMA_CM_EVENT_DEVICE_REMOVAL ? EventType.BROKEN : EventType.UNREACHABLE,
                peerName + " cannot be reached: " + event.description());
    }

    private void whileAccepting(CmaEvent event) {
        if (event.type() == RdmacmAbi.RDMA_CM_EVENT_ESTABLISHED) {
            state = State.CONNECTED;
            owner.established(CmaWire.NO_DATA);
        } else {
            // Data may have overtaken the confirmation. The owner knows, and otherwise makes this an accept error.
            whileConnected(event);
        }
    }

    private void whileConnected(CmaEvent event) {
        // A passive side that gives up before our confirmation reaches it sends a reject.
        if (event.type() == RdmacmAbi.RDMA_CM_EVENT_DISCONNECTED || event.type() == RdmacmAbi.RDMA_CM_EVENT_REJECTED) {
            end(EventType.DISCONNECTED, peerName + " disconnected, or its process ended");
        } else {
            end(EventType.BROKEN, "the connection to " + peerName + " was lost: " + event.description());
        }
    }

    private void failSoon(EventType type, String reason) {
        state = State.FAILING;
        endAfter(0, type, reason);
    }

    private void endAfter(long nanos, EventType type, String reason) {
        timer = scheduler.schedule(nanos, () -> end(type, reason));
    }

    private void end(EventType type, String reason) {
        end(type, CmaWire.NO_DATA, reason);
    }

    private void end(EventType type, byte[] privateData, String reason) {
        if (state == State.ENDED) {
            return;
        }
        boolean peerMayWait = state == State.CONNECTED || state == State.DISCONNECTING;
        state = State.ENDED;
        if (timer != null) {
            timer.cancel();
        }
        try {
            if (!abandoned) {
                owner.ended(type, privateData, reason);
            }
        } finally {
            // Only now has the queue pair stopped, which is what the answer promises.
            if (peerMayWait) {
                id.disconnect();
            }
            id.destroy();
        }
    }
}
