package org.jdapl.internal.openib.cma;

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

/** The handshake of C DAPL's cma: the kernel's rdma_cm makes the connections. */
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
        int port = CmaWire.portOf(qualifier);
        Port listener = new Port(channel.createId(), name(address, qualifier), requests);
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
        if (peer.isFabric()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "cma connects to IP addresses, and " + peer + " is the address of a ucm or mcm adapter");
        }
        int port = CmaWire.portOf(qualifier);
        // The loopback interface has no RDMA device, so "this host" can only mean the adapter's own address.
        boolean thisHost = peer.host().isLoopbackAddress() || peer.host().isAnyLocalAddress();
        CmaConnection connection =
                new CmaConnection(channel.createId(), scheduler, owner, privateData, name(peer, qualifier));
        connection.connect(new CmaConnection.Target(thisHost ? address : peer, port, settings));
        return connection;
    }

    @Override
    public void close() {
        channel.close();
    }

    private static String name(IaAddress host, long qualifier) {
        return "qualifier " + qualifier + " at " + host;
    }

    /** A listening id. Those of its requests hold no port, so closing it frees the qualifier while they live. */
    private final class Port implements Listener {
        private final CmaId id;
        private final String name;
        private final Consumer<CmRequest> requests;
        private boolean closed;

        Port(CmaId id, String name, Consumer<CmRequest> requests) {
            this.id = id;
            this.name = name;
            this.requests = requests;
        }

        @Override
        public void close() {
            closed = true;
            id.destroy();
        }

        private void onEvent(CmaEvent event) {
            CmaId caller = event.request();
            if (caller != null) {
                CmaRequest request = new CmaRequest(caller, event.offer(), scheduler);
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
