package org.jdapl.internal.openib.cma;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Rollback;

/** The connection manager of C DAPL's cma, in which the kernel's rdma_cm sets up the connections. */
final class CmaConnectionManager implements ConnectionManager {
    private final CmaChannel channel;
    private final CmaAddresses addresses;
    private final CmaSettings settings;
    private final Scheduler scheduler;
    private final Log log;

    CmaConnectionManager(
            CmaChannel channel, CmaAddresses addresses, CmaSettings settings, Scheduler scheduler, Log log) {
        this.channel = channel;
        this.addresses = addresses;
        this.settings = settings;
        this.scheduler = scheduler;
        this.log = log;
    }

    @Override
    public IaAddress address() {
        return addresses.primary();
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        assert scheduler.holdsControlLock();
        int port = CmaWire.portOf(qualifier);
        IdListener listener = new IdListener(qualifier, requests);
        try (Rollback rollback = new Rollback()) {
            rollback.add(listener::close);
            for (IaAddress local : addresses.all()) {
                listener.listen(local, port);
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
        LocalAddresses.requireUsable(peer.host());
        int port = CmaWire.portOf(qualifier);
        // The loopback interface has no RDMA device, so "this host" can only mean the adapter's own address.
        boolean thisHost = peer.host().isLoopbackAddress() || peer.host().isAnyLocalAddress();
        IaAddress target = thisHost ? address() : peer;
        CmaId id = channel.createId(addresses.sourceFor(target));
        CmaConnection connection = new CmaConnection(id, scheduler, log, owner, privateData, name(peer, qualifier));
        connection.connect(new CmaConnection.Target(target, port, settings));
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

    /** A listening id for each address. The ids of requests hold no port, so a close frees the qualifier even while they exist. */
    private final class IdListener implements Listener {
        private final List<CmaId> ids = new ArrayList<>();
        private final long qualifier;
        private final Consumer<CmRequest> requests;
        private boolean closed;

        IdListener(long qualifier, Consumer<CmRequest> requests) {
            this.qualifier = qualifier;
            this.requests = requests;
        }

        void listen(IaAddress local, int port) {
            String name = name(local, qualifier);
            CmaId id = channel.createId(local);
            ids.add(id);
            id.onEvent(event -> onEvent(name, event));
            try {
                if (id.listen(port)) {
                    return;
                }
            } catch (DatException e) {
                // IPv6 addresses come and go by themselves, and the adapter works without its further ones.
                if (local.equals(address()) || e.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                    throw e;
                }
                log.connection(() -> name + " cannot receive connection requests: " + e.getMessage());
                return;
            }
            String inUse = name + " is in use: something on this host holds rdma_cm's port " + port
                    + ", as 'rdma resource show cm_id' shows"
                    + (id.isIwarp() ? "; on iWARP that may also be a TCP socket, as 'ss -tan' shows" : "");
            // A program that knows only IPv4 must not fail for a port of IPv6.
            if (!addresses.isIpv6BesideIpv4(local)) {
                throw new DatException(ReturnType.CONN_QUAL_IN_USE, inUse);
            }
            log.warn(inUse + "; the listener skips that address");
        }

        @Override
        public void close() {
            assert scheduler.holdsControlLock();
            closed = true;
            ids.forEach(CmaId::destroy);
        }

        @Override
        public CompletableFuture<Void> closed() {
            return CompletableFuture.allOf(ids.stream().map(CmaId::destroyed).toArray(CompletableFuture<?>[]::new));
        }

        private void onEvent(String name, CmaEvent event) {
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
                log.warn(name + " may receive no more connection requests: " + event.description());
            }
        }
    }
}
