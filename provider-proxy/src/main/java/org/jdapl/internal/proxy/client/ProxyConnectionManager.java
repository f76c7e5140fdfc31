package org.jdapl.internal.proxy.client;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.proxy.client.queue.LocalQueuePair;
import org.jdapl.internal.proxy.client.queue.ProxyQueuePair;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Notices.Agreed;
import org.jdapl.internal.proxy.wire.Notices.AwaitingReady;
import org.jdapl.internal.proxy.wire.Notices.Ended;
import org.jdapl.internal.proxy.wire.Notices.Established;
import org.jdapl.internal.proxy.wire.Notices.Requested;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Repeats;
import org.jdapl.internal.proxy.wire.Requests.Accept;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.AskRepeats;
import org.jdapl.internal.proxy.wire.Requests.Connect;
import org.jdapl.internal.proxy.wire.Requests.Disconnect;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.Listen;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.jdapl.internal.proxy.wire.Requests.Ready;
import org.jdapl.internal.proxy.wire.Requests.Reject;

/**
 * A connection manager that runs in the proxy. A notice can overtake the reply that gives its object's id. Notices are
 * therefore handled under the control lock, which the requester holds until it has recorded that id.
 */
final class ProxyConnectionManager implements ConnectionManager {
    private static final byte[] NO_DATA = {};
    private static final QueuePairAddress NO_ADDRESS = CmAddress.NONE.queuePair();

    private final ProxyRpc rpc;
    private final Scheduler scheduler;
    private final Map<Integer, Consumer<CmRequest>> listeners = new HashMap<>();
    private final Map<Integer, ProxyConnection> connections = new HashMap<>();
    private IaAddress lastAddress;
    private Repeats lastCounters = new Repeats(0, 0);

    ProxyConnectionManager(ProxyRpcClient rpc, Scheduler scheduler) {
        this.rpc = rpc;
        this.scheduler = scheduler;
        lastAddress = rpc.call(new AskAddresses(), Addresses.class).adapter();
        rpc.on(Requested.class, notice -> scheduler.execute(() -> deliver(notice)));
        rpc.on(
                Agreed.class,
                notice -> dispatch(notice.connection(), connection -> connection.connectQueuePair(notice.params())));
        rpc.on(AwaitingReady.class, notice -> dispatch(notice.connection(), ProxyConnection::confirmReady));
        rpc.on(
                Established.class,
                notice -> dispatch(notice.connection(), connection -> connection.establish(notice.privateData())));
        rpc.on(
                Ended.class,
                notice -> dispatch(
                        notice.connection(),
                        connection -> connection.end(notice.type(), notice.privateData(), notice.reason())));
    }

    @Override
    public IaAddress address() {
        lastAddress = rpc.isLost()
                ? lastAddress
                : rpc.call(new AskAddresses(), Addresses.class).adapter();
        return lastAddress;
    }

    @Override
    public long retransmissions() {
        return refreshCounters().retransmissions();
    }

    @Override
    public long duplicates() {
        return refreshCounters().duplicates();
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        assert scheduler.holdsControlLock();
        int id = rpc.call(new Listen(qualifier), Created.class).id();
        listeners.put(id, requests);
        return () -> {
            assert scheduler.holdsControlLock();
            listeners.remove(id);
            rpc.callQuietly(new Free(id));
        };
    }

    @Override
    public CmConnection connect(CmEndpoint endpoint, IaAddress address, long qualifier, byte[] privateData) {
        return begin(endpoint, new Connect(describe(endpoint), address, qualifier, privateData));
    }

    /** Saves the final counts, which the application can still read after the adapter is closed. */
    @Override
    public void close() {
        refreshCounters();
    }

    void proxyLost(String reason) {
        scheduler.execute(() -> List.copyOf(connections.values()).forEach(connection -> connection.proxyLost(reason)));
    }

    private Repeats refreshCounters() {
        try {
            lastCounters = rpc.call(new AskRepeats(), Repeats.class);
            return lastCounters;
        } catch (DatException lost) {
            return lastCounters;
        }
    }

    private static Owner describe(CmEndpoint endpoint) {
        QueuePair qp = endpoint.queuePair();
        QueuePair receiver = qp instanceof SplitQueuePair split ? split.receiver() : qp;
        QueuePair transmitter = qp instanceof SplitQueuePair split ? split.transmitter() : qp;
        return new Owner(
                transmitter instanceof ProxyQueuePair proxied ? proxied.id() : 0,
                endpoint.serviceType(),
                endpoint.rdmaReadsIn(),
                endpoint.rdmaReadsOut(),
                receiver instanceof LocalQueuePair local ? local.address() : NO_ADDRESS);
    }

    private CmConnection begin(CmEndpoint endpoint, Record request) {
        assert scheduler.holdsControlLock();
        int id = rpc.call(request, Created.class).id();
        ProxyConnection connection = new ProxyConnection(id, endpoint);
        connections.put(id, connection);
        return connection;
    }

    /** Handles a notice on the control thread, unless its connection has ended by then. */
    private void dispatch(int id, Consumer<ProxyConnection> handler) {
        scheduler.execute(() -> Optional.ofNullable(connections.get(id)).ifPresent(handler));
    }

    private void deliver(Requested notice) {
        assert scheduler.holdsControlLock();
        listeners.getOrDefault(notice.listener(), CmRequest::refuse).accept(new ProxyRequest(notice));
    }

    private final class ProxyRequest implements CmRequest {
        private final Requested notice;

        ProxyRequest(Requested notice) {
            this.notice = notice;
        }

        @Override
        public IaAddress remoteAddress() {
            return notice.address();
        }

        @Override
        public byte[] privateData() {
            return notice.privateData();
        }

        @Override
        public ServiceType serviceType() {
            return notice.type();
        }

        @Override
        public CmConnection accept(CmEndpoint endpoint, byte[] privateData) {
            return begin(endpoint, new Accept(notice.request(), describe(endpoint), privateData));
        }

        @Override
        public void reject(byte[] privateData) {
            rpc.callQuietly(new Reject(notice.request(), privateData));
        }

        @Override
        public void refuse() {
            rpc.callQuietly(new Free(notice.request()));
        }
    }

    private final class ProxyConnection implements CmConnection {
        private final int id;
        private final CmEndpoint endpoint;
        private boolean established;

        ProxyConnection(int id, CmEndpoint endpoint) {
            this.id = id;
            this.endpoint = endpoint;
        }

        @Override
        public void disconnect() {
            rpc.callQuietly(new Disconnect(id));
        }

        @Override
        public void abandon() {
            assert scheduler.holdsControlLock();
            connections.remove(id);
            rpc.callQuietly(new Free(id));
        }

        void connectQueuePair(QueuePair.ConnectParams params) {
            try {
                endpoint.connectQueuePair(params);
            } catch (DatException e) {
                abandon();
                endpoint.ended(
                        EventType.UNREACHABLE, NO_DATA, "the queue pair could not be connected: " + e.getMessage());
            }
        }

        void confirmReady() {
            rpc.callQuietly(new Ready(id));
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
            if (connections.remove(id) != null) {
                endpoint.ended(type, privateData, reason);
            }
        }
    }
}
