package org.jdapl.internal.proxy.client;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.proxy.client.queue.LocalQueuePair;
import org.jdapl.internal.proxy.client.queue.ProxyQueuePair;
import org.jdapl.internal.proxy.client.rpc.CachedReply;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.client.rpc.RemoteObjects;
import org.jdapl.internal.proxy.wire.Notices.Agreed;
import org.jdapl.internal.proxy.wire.Notices.AwaitingReady;
import org.jdapl.internal.proxy.wire.Notices.Ended;
import org.jdapl.internal.proxy.wire.Notices.Established;
import org.jdapl.internal.proxy.wire.Notices.Repeated;
import org.jdapl.internal.proxy.wire.Notices.Requested;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Repeats;
import org.jdapl.internal.proxy.wire.Requests.Accept;
import org.jdapl.internal.proxy.wire.Requests.AskRepeats;
import org.jdapl.internal.proxy.wire.Requests.Connect;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.Listen;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.jdapl.internal.proxy.wire.Requests.Reject;

/** A connection manager that runs in the proxy. No method but {@link #free} waits for the proxy. */
final class ProxyConnectionManager implements ConnectionManager {
    private static final QueuePairAddress NO_ADDRESS = CmAddress.NONE.queuePair();

    private final ProxyRpcClient rpc;
    private final Scheduler scheduler;
    private final RemoteObjects<ProxyListener> listeners;
    private final RemoteObjects<ProxyConnection> connections;
    private final CachedReply<Addresses> addresses;
    private final CachedReply<Repeats> counters;

    ProxyConnectionManager(ProxyRpcClient rpc, Scheduler scheduler, CachedReply<Addresses> addresses) {
        this.rpc = rpc;
        this.scheduler = scheduler;
        this.addresses = addresses;
        listeners = new RemoteObjects<>(rpc, scheduler);
        connections = new RemoteObjects<>(rpc, scheduler);
        // A notice can overtake a reply with older counts.
        counters = new CachedReply<>(
                rpc,
                new AskRepeats(),
                Repeats.class,
                new Repeats(0, 0),
                (one, other) -> new Repeats(
                        Math.max(one.retransmissions(), other.retransmissions()),
                        Math.max(one.duplicates(), other.duplicates())));
        rpc.on(Repeated.class, notice -> counters.update(notice.counts()));
        rpc.on(Requested.class, this::deliver);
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
        return addresses.get().adapter();
    }

    @Override
    public long retransmissions() {
        return counters.get().retransmissions();
    }

    @Override
    public long duplicates() {
        return counters.get().duplicates();
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        ProxyListener listener = new ProxyListener(requests);
        listeners.create(new Listen(qualifier), listener, listener.id::complete, listener.id::completeExceptionally);
        return listener;
    }

    @Override
    public CmConnection connect(CmEndpoint endpoint, IaAddress address, long qualifier, byte[] privateData) {
        if (LocalAddresses.isIpv6(address) && !rpc.isExtended()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    address + " is an IPv6 address, and the proxy at " + rpc.path()
                            + " runs a release of jdapl without IPv6; upgrade the proxy");
        }
        return begin(endpoint, new Connect(describe(endpoint), address, qualifier, privateData), () -> {});
    }

    @Override
    public void close() {}

    /** Saves the final counts, which the application can still read after the adapter is closed. */
    @Override
    public void free() {
        Futures.await(rpc.submit(new AskRepeats(), Repeats.class).thenAccept(counters::update), () -> false);
    }

    void proxyLost(String reason) {
        scheduler.execute(() -> connections.all().values().forEach(connection -> connection.proxyLost(reason)));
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

    private CmConnection begin(CmEndpoint endpoint, Record request, Runnable onIgnoredRefusal) {
        ProxyConnection connection = new ProxyConnection(rpc, scheduler, connections, endpoint);
        connection.start(request, onIgnoredRefusal);
        return connection;
    }

    /** Handles a notice on the control thread, unless its connection has ended by then. */
    private void dispatch(int id, Consumer<ProxyConnection> handler) {
        connections.dispatch(id, found -> found.ifPresent(handler));
    }

    private void deliver(Requested notice) {
        CmRequest request = new ProxyRequest(notice);
        listeners.dispatch(
                notice.listener(),
                found -> found.ifPresentOrElse(listener -> listener.requests.accept(request), request::refuse));
    }

    private final class ProxyListener implements Listener {
        private final Consumer<CmRequest> requests;

        /** Completes on the control thread. */
        private final CompletableFuture<Integer> id = new CompletableFuture<>();

        private CompletableFuture<Void> closed = Futures.done();

        ProxyListener(Consumer<CmRequest> requests) {
            this.requests = requests;
        }

        @Override
        public CompletableFuture<Void> bound() {
            return id.thenAccept(known -> {});
        }

        @Override
        public void close() {
            assert scheduler.holdsControlLock();
            closed = id.thenCompose(known -> {
                        listeners.remove(known);
                        return rpc.submitUnlessSilent(new Free(known));
                    })
                    .handle((answered, neverBound) -> null);
        }

        @Override
        public CompletableFuture<Void> closed() {
            return closed;
        }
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
            return begin(endpoint, new Accept(notice.request(), describe(endpoint), privateData), this::refuse);
        }

        @Override
        public void reject(byte[] privateData) {
            rpc.post(new Reject(notice.request(), privateData));
        }

        @Override
        public void refuse() {
            rpc.post(new Free(notice.request()));
        }
    }
}
