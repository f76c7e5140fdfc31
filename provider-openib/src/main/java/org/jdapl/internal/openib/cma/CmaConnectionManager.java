package org.jdapl.internal.openib.cma;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Rollback;

/** The connection manager of C DAPL's cma, in which the kernel's rdma_cm sets up the connections. */
final class CmaConnectionManager implements ConnectionManager {
    private final CmaChannel channel;
    private final IaAddress address;
    private final CmaSettings settings;
    private final Scheduler scheduler;
    private final Log log;

    CmaConnectionManager(CmaChannel channel, IaAddress address, CmaSettings settings, Scheduler scheduler, Log log) {
        this.channel = channel;
        this.address = address;
        this.settings = settings;
        this.scheduler = scheduler;
        this.log = log;
    }

    @Override
    public IaAddress address() {
        return address;
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        assert scheduler.holdsControlLock();
        int port = CmaWire.portOf(qualifier);
        IdListener listener = new IdListener(channel.createId(), name(address, qualifier), requests);
        try (Rollback rollback = new Rollback()) {
            rollback.add(listener::close);
            listener.id.onEvent(listener::onEvent);
            if (!listener.id.listen(port)) {
                throw new DatException(
                        ReturnType.CONN_QUAL_IN_USE,
                        listener.name + " is in use: something on this host holds rdma_cm's port " + port
                                + ", as 'rdma resource show cm_id' shows");
            }
            rollback.commit();
        }
        return listener;
    }

    @Override
    public CmConnection connect(CmEndpoint owner, IaAddress peer, long qualifier, byte[] privateData) {
        assert scheduler.holdsControlLock();
        if (peer.isFabric()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "cma connects to IP addresses, and " + peer + " is the address of a ucm or mcm adapter");
        }
        int port = CmaWire.portOf(qualifier);
        // The loopback interface has no RDMA device, so "this host" can only mean the adapter's own address.
        boolean thisHost = peer.host().isLoopbackAddress() || peer.host().isAnyLocalAddress();
        CmaConnection connection =
                new CmaConnection(channel.createId(), scheduler, log, owner, privateData, name(peer, qualifier));
        connection.connect(new CmaConnection.Target(thisHost ? address : peer, port, settings));
        return connection;
    }

    @Override
    public void close() {
        assert scheduler.holdsControlLock();
        channel.close();
    }

    @Override
    public void free() {
        channel.free();
    }

    private static String name(IaAddress host, long qualifier) {
        return "qualifier " + qualifier + " at " + host;
    }

    /** A listening id. The ids of its requests hold no port, so a close frees the qualifier even while they exist. */
    private final class IdListener implements Listener {
        private final CmaId id;
        private final String name;
        private final Consumer<CmRequest> requests;
        private boolean closed;

        IdListener(CmaId id, String name, Consumer<CmRequest> requests) {
            this.id = id;
            this.name = name;
            this.requests = requests;
        }

        @Override
        public void close() {
            assert scheduler.holdsControlLock();
            closed = true;
            id.destroy();
        }

        @Override
        public CompletableFuture<Void> closed() {
            return id.destroyed();
        }

        private void onEvent(CmaEvent event) {
            assert scheduler.holdsControlLock();
            CmaId requestId = event.requestId();
            if (requestId != null) {
                CmaRequest request = new CmaRequest(requestId, event.params(), scheduler, log);
                if (closed) {
                    request.refuse();
                } else {
                    requests.accept(request);
                }
            } else if (!closed) {
                log.warn(name + " may get no more requests: " + event.description());
            }
        }
    }
}
