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

/** A handshake that runs in the proxy. Its notices are handled with the control lock, and so after the reply that they overtake. */
final class ProxyConnectionManager implements ConnectionManager {
    private static final byte[] NO_DATA = {};
    private static final QueuePairAddress NOWHERE = CmAddress.NONE.queuePair();

    private final ProxyRpcClient link;
    private final Scheduler scheduler;
    private final Map<Integer, Consumer<CmRequest>> listeners = new HashMap<>();
    private final Map<Integer, ProxyConnection> connections = new HashMap<>();
    private IaAddress lastAddress;
    private Repeats lastRepeats = new Repeats(0, 0);

    ProxyConnectionManager(ProxyRpcClient link, Scheduler scheduler) {
        this.link = link;
        this.scheduler = scheduler;
        lastAddress = link.call(new AskAddresses(), Addresses.class).adapter();
        link.on(Requested.class, notice -> scheduler.execute(() -> deliver(notice)));
        link.on(Agreed.class, notice -> later(notice.connection(), connection -> connection.agree(notice.terms())));
        link.on(
                AwaitingReady.class,
                notice -> later(notice.connection(), connection -> link.tell(new Ready(connection.id))));
        link.on(
                Established.class,
                notice -> later(notice.connection(), connection -> connection.establish(notice.privateData())));
        link.on(
                Ended.class,
                notice -> later(
                        notice.connection(),
                        connection -> connection.end(notice.type(), notice.privateData(), notice.reason())));
    }

    @Override
    public IaAddress address() {
        lastAddress = link.isLost()
                ? lastAddress
                : link.call(new AskAddresses(), Addresses.class).adapter();
        return lastAddress;
    }

    @Override
    public long retransmissions() {
        return repeats().retries();
    }

    @Override
    public long duplicates() {
        return repeats().duplicates();
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        int id = link.call(new Listen(qualifier), Created.class).id();
        listeners.put(id, requests);
        return () -> {
            listeners.remove(id);
            link.tell(new Free(id));
        };
    }

    @Override
    public CmConnection connect(CmEndpoint owner, IaAddress address, long qualifier, byte[] privateData) {
        return begin(owner, new Connect(describe(owner), address, qualifier, privateData));
    }

    @Override
    public void close() {
        repeats();
    }

    void proxyLost(String reason) {
        scheduler.execute(() -> List.copyOf(connections.values())
                .forEach(connection -> connection.end(
                        connection.established ? EventType.BROKEN : EventType.UNREACHABLE, NO_DATA, reason)));
    }

    private Repeats repeats() {
        try {
            lastRepeats = link.call(new AskRepeats(), Repeats.class);
            return lastRepeats;
        } catch (DatException lost) {
            return lastRepeats;
        }
    }

    private static Owner describe(CmEndpoint owner) {
        QueuePair pair = owner.queuePair();
        QueuePair receiver = pair instanceof SplitQueuePair split ? split.receiver() : pair;
        QueuePair transmitter = pair instanceof SplitQueuePair split ? split.transmitter() : pair;
        return new Owner(
                transmitter instanceof ProxyQueuePair proxied ? proxied.id : 0,
                owner.serviceType(),
                owner.rdmaReadsIn(),
                owner.rdmaReadsOut(),
                receiver instanceof LocalQueuePair own ? own.address() : NOWHERE);
    }

    private CmConnection begin(CmEndpoint owner, Record request) {
        ProxyConnection connection =
                new ProxyConnection(link.call(request, Created.class).id(), owner);
        connections.put(connection.id, connection);
        return connection;
    }

    private void later(int id, Consumer<ProxyConnection> step) {
        scheduler.execute(() -> Optional.ofNullable(connections.get(id)).ifPresent(step));
    }

    private void deliver(Requested notice) {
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
        public CmConnection accept(CmEndpoint owner, byte[] privateData) {
            return begin(owner, new Accept(notice.request(), describe(owner), privateData));
        }

        @Override
        public void reject(byte[] privateData) {
            link.tell(new Reject(notice.request(), privateData));
        }

        @Override
        public void refuse() {
            link.tell(new Free(notice.request()));
        }
    }

    private final class ProxyConnection implements CmConnection {
        final int id;
        boolean established;

        private final CmEndpoint owner;

        ProxyConnection(int id, CmEndpoint owner) {
            this.id = id;
            this.owner = owner;
        }

        @Override
        public void disconnect() {
            link.tell(new Disconnect(id));
        }

        @Override
        public void abandon() {
            connections.remove(id);
            link.tell(new Free(id));
        }

        void agree(QueuePair.ConnectParams terms) {
            try {
                owner.connectQueuePair(terms);
            } catch (DatException e) {
                abandon();
                owner.ended(EventType.UNREACHABLE, NO_DATA, "the queue pair could not be connected: " + e.getMessage());
            }
        }

        void establish(byte[] privateData) {
            established = true;
            owner.established(privateData);
        }

        void end(EventType type, byte[] privateData, String reason) {
            if (connections.remove(id) != null) {
                owner.ended(type, privateData, reason);
            }
        }
    }
}
