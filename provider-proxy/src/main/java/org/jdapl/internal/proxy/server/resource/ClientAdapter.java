package org.jdapl.internal.proxy.server.resource;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.core.base.ControlThread;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.LocalitySelector;
import org.jdapl.internal.proxy.server.ProxyServer;
import org.jdapl.internal.proxy.server.quota.ClientCounters;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Notices.DeviceFailed;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.FreeQueue;
import org.jdapl.internal.proxy.wire.Requests.RestartPair;
import org.jdapl.internal.proxy.wire.Requests.StopPair;

/** The two ports that the proxy has opened for one client. One queue lock guards all of that client's queues. */
public final class ClientAdapter {
    /** Its threads, its device and its handshake. */
    private static final ResourceCost COST = new ResourceCost(48, 24, 512 << 10);

    public final Welcome welcome;
    final DeviceAttributes limits;
    final Transport ports;
    final ResourceTable ledger;
    final ForwardingAgent mover;
    final ProxyDoorbellPage board;
    final OutboundQueue line;
    final ControlThread scheduler;
    final QueueLock lock = new QueueLock();
    final ClientCounters meter = new ClientCounters();

    private final Object control = new Object();
    private final String entry;
    private final IaAddress firstAddress;
    private final Rollback resources = new Rollback();
    private final Map<Class<?>, Function<Envelope, Envelope>> handlers = new HashMap<>();

    public ClientAdapter(
            LocalitySelector placement,
            ProxyServer server,
            ProcessQuota.Account account,
            FileDescriptor boardFile,
            OutboundQueue line,
            Consumer<String> dismissal) {
        this.line = line;
        entry = placement.entry.name();
        ledger = new ResourceTable(server.options.caps(), account, lock);
        scheduler = new ControlThread(control);
        DeviceContext context = new DeviceContext(
                server.settings, Log.of(entry, server.settings), new DeviceEvents(), scheduler::holdsControlLock);
        synchronized (control) {
            try (Rollback rollback = new Rollback()) {
                rollback.add(resources::close);
                resources.add(scheduler::stop);
                resources.add(account.take(COST));
                board = new ProxyDoorbellPage(boardFile);
                resources.add(board::unmap);
                ports = RequestChecks.inProxy(
                        () -> placement.provider.openLocally(placement.entry, context, scheduler, placement.locality));
                resources.add(ports::close);
                welcome = placement.welcome(ports.device().attributes(), ports.cmAttributes());
                limits = welcome.ports().device();
                firstAddress = ports.cm().address();
                mover = new ForwardingAgent(ports.device(), board, lock, ledger, server.options.spins(), dismissal);
                resources.add(mover::freeQueues);
                resources.add(ledger::freeAll);
                resources.add(mover::stop);
                serveDevice();
                new CmService(this).serve();
                rollback.commit();
            }
        }
    }

    /** Sets what answers a kind of request, with the control lock. */
    <R extends Record> void answer(Class<R> kind, Function<R, Record> handler) {
        exchange(kind, (request, envelope) -> new Envelope(handler.apply(request), null));
    }

    /** Does the same for a request that has nothing to return. */
    <R extends Record> void obey(Class<R> kind, Consumer<R> handler) {
        answer(kind, request -> {
            handler.accept(request);
            return new Done();
        });
    }

    public Envelope carryOut(Envelope request) {
        Function<Envelope, Envelope> handler = handlers.get(request.message().getClass());
        if (handler == null) {
            throw RequestChecks.invalid("an adapter is open");
        }
        synchronized (control) {
            // What was posted before the request takes effect before it.
            mover.takePosts();
            return handler.apply(request);
        }
    }

    /** Needs no lock. */
    public ClientReport report(SeqpacketSocket.Credentials caller) {
        return new ClientReport(
                caller.process(),
                caller.user(),
                entry,
                ports.locality(),
                firstAddress,
                ledger.holdings(),
                meter.read());
    }

    void require(Capability capability) {
        if (!limits.capabilities().contains(capability)
                && !ports.cmAttributes().capabilities().contains(capability)) {
            throw RequestChecks.invalid("the adapter lacks the capability " + capability);
        }
    }

    public void close() {
        try {
            synchronized (control) {
                resources.close();
            }
        } finally {
            scheduler.join();
        }
    }

    private <R extends Record> void exchange(Class<R> kind, BiFunction<R, Envelope, Envelope> handler) {
        handlers.put(kind, envelope -> handler.apply(kind.cast(envelope.message()), envelope));
    }

    private void serveDevice() {
        answer(
                AskAddresses.class,
                request -> new Addresses(ports.device().address(), ports.cm().address()));
        answer(
                CreateZone.class,
                request -> new Created(
                        ledger.create(ClientResource.Kind.ZONE, id -> new ClientProtectionDomain(id, this)).id));
        exchange(
                CreateRegion.class,
                (request, envelope) -> new Envelope(
                        ledger.create(
                                        ClientResource.Kind.REGION,
                                        id -> new ClientRegion(
                                                id, zone(request.zone()), request, envelope.requireFile()))
                                .describe(),
                        null));
        answer(
                CreateWindow.class,
                request -> ledger.create(ClientResource.Kind.WINDOW, id -> new ClientWindow(id, zone(request.zone())))
                        .describe());
        answer(
                FindRoute.class,
                request -> new Created(ledger.create(
                                ClientResource.Kind.ROUTE,
                                id -> new ClientAddressHandle(id, zone(request.zone()), request.peer()))
                        .id));
        exchange(
                CreatePool.class,
                (request, envelope) -> ledger.create(
                                ClientResource.Kind.POOL, id -> new ClientSrq(id, zone(request.zone()), request))
                        .describe());
        exchange(
                CreatePair.class,
                (request, envelope) -> ledger.create(
                                ClientResource.Kind.PAIR, id -> new ClientQueuePair(id, zone(request.zone()), request))
                        .describe());
        obey(
                StopPair.class,
                request -> ledger.get(request.pair(), ClientQueuePair.class).stop());
        obey(
                RestartPair.class,
                request -> ledger.get(request.pair(), ClientQueuePair.class).restart());
        obey(FreeQueue.class, request -> mover.freeQueue(request.queue()));
        // A connection may have ended just before its client gave it up.
        obey(
                Free.class,
                request -> Optional.ofNullable(ledger.find(request.id())).ifPresent(ledger::free));
    }

    private ClientProtectionDomain zone(int id) {
        return ledger.get(id, ClientProtectionDomain.class);
    }

    private final class DeviceEvents implements Device.Listener {
        @Override
        public void peerLost(FabricAddress peer) {
            scheduler.execute(() -> ports.cm().peerLost(peer));
        }

        @Override
        public void failed(EventType type, String reason) {
            line.send(new DeviceFailed(type, "in the proxy, " + reason));
        }
    }
}
