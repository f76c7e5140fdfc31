package org.jdapl.internal.proxy.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.client.rpc.RemoteObjects;
import org.jdapl.internal.proxy.wire.Requests.Disconnect;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.Ready;

/** A connection, or the attempt at one, that the proxy's CM runs. The control lock guards it. */
final class ProxyConnection implements CmConnection {
    private static final byte[] NO_DATA = {};
    private static final int NO_ID = 0;
    private static final long DISCONNECT_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final ProxyRpcClient rpc;
    private final Scheduler scheduler;
    private final RemoteObjects<ProxyConnection> connections;
    private final CmEndpoint endpoint;
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private int id = NO_ID;
    private boolean established;
    private boolean over;

    ProxyConnection(
            ProxyRpcClient rpc, Scheduler scheduler, RemoteObjects<ProxyConnection> connections, CmEndpoint endpoint) {
        this.rpc = rpc;
        this.scheduler = scheduler;
        this.connections = connections;
        this.endpoint = endpoint;
    }

    /**
     * Sends a connect or an accept.
     *
     * @param onIgnoredRefusal runs if the proxy refuses that after the owner has abandoned this connection
     */
    void start(Record request, Runnable onIgnoredRefusal) {
        connections.create(request, this, this::takenOn, refusal -> {
            if (over) {
                onIgnoredRefusal.run();
            } else {
                over = true;
                started.completeExceptionally(refusal);
            }
        });
    }

    @Override
    public CompletableFuture<Void> started() {
        return started;
    }

    @Override
    public String waitingFor() {
        return id == NO_ID ? "the proxy at " + rpc.path() + " has not taken the request" : "";
    }

    /** The request is repeated until the connection has ended, so that a proxy that falls silent is noticed. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // That future never fails.
    public void disconnect() {
        if (over) {
            return;
        }
        rpc.submitUnlessSilent(new Disconnect(id)).thenAccept(answered -> {
            if (answered) {
                scheduler.schedule(DISCONNECT_CHECK_NANOS, this::disconnect);
            } else {
                scheduler.execute(() -> giveUp(
                        EventType.DISCONNECTED, "the proxy at " + rpc.path() + " has not confirmed the disconnect"));
            }
        });
    }

    @Override
    public void abandon() {
        assert scheduler.holdsControlLock();
        over = true;
        started.complete(null);
        if (id != NO_ID) {
            connections.remove(id);
            rpc.post(new Free(id));
        }
    }

    void connectQueuePair(QueuePair.ConnectParams params) {
        try {
            endpoint.connectQueuePair(params);
        } catch (DatException e) {
            giveUp(EventType.UNREACHABLE, "the queue pair could not be connected: " + e.getMessage());
        }
    }

    void confirmReady() {
        endpoint.whenConnected(() -> rpc.post(new Ready(id)));
    }

    void establish(byte[] privateData) {
        established = true;
        endpoint.established(privateData);
    }

    void proxyLost(String reason) {
        end(established ? EventType.BROKEN : EventType.UNREACHABLE, NO_DATA, reason);
    }

    void end(EventType type, byte[] privateData, String reason) {
        assert scheduler.holdsControlLock();
        if (!over) {
            over = true;
            connections.remove(id);
            endpoint.ended(type, privateData, reason);
        }
    }

    private void takenOn(int newId) {
        id = newId;
        if (over) {
            abandon();
        }
        started.complete(null);
    }

    private void giveUp(EventType type, String reason) {
        if (!over) {
            abandon();
            endpoint.ended(type, NO_DATA, reason);
        }
    }
}
