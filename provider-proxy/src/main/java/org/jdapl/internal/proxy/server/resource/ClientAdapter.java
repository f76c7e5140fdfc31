package org.jdapl.internal.proxy.server.resource;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.core.base.ControlThread;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.dispatch.OutboundQueue;
import org.jdapl.internal.proxy.server.dispatch.RequestHandlers;
import org.jdapl.internal.proxy.server.dispatch.Workers;
import org.jdapl.internal.proxy.server.quota.ClientCounters;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.AdapterLost;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Notices.DeviceFailed;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Welcome;

/**
 * The device and the connection manager that the proxy has opened for one client, with all that was created on them.
 */
public final class ClientAdapter {
    /** The cost of the adapter's threads, device and CM. */
    private static final ResourceCost COST = new ResourceCost(48, 24, 512 << 10);

    private final Object control = new Object();
    private final ControlThread scheduler;
    private final String entryName;
    private final OutboundQueue outbound;
    private final ResourceTable table;
    private final ClientCounters counters = new ClientCounters();
    private final Transport transport;
    private final Welcome welcome;
    private final IaAddress firstAddress;
    private final ForwardingAgent agent;
    private final RequestHandlers handlers = new RequestHandlers();

    private final Rollback resources = new Rollback();

    /** The control lock guards this. */
    private boolean cmIsOpen;

    /**
     * Opens the adapter. The caller keeps the doorbell page's file.
     *
     * @param sessionThread runs the slow calls for which there is no worker thread
     * @param disconnect ends the client's session for a given reason. It is called on any thread, with any lock
     */
    public ClientAdapter(
            AdapterSpec spec,
            ProcessQuota.Account account,
            FileDescriptor doorbellFile,
            OutboundQueue outbound,
            Executor sessionThread,
            Consumer<String> disconnect) {
        this.outbound = outbound;
        entryName = spec.entry().name();
        QueueLock lock = new QueueLock();
        Log log = Log.of(entryName, spec.settings());
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            resources.add(account.charge(COST));
            Workers workers = new Workers(sessionThread);
            resources.add(workers::close);
            table = new ResourceTable(spec.options().limits(), account, lock, control, workers);
            scheduler = RequestChecks.inProxy(() -> new ControlThread(control));
            resources.add(this::stopScheduler);
            ProxyDoorbellPage doorbells = RequestChecks.inProxy(() -> new ProxyDoorbellPage(doorbellFile));
            resources.add(doorbells::unmap);
            synchronized (control) {
                transport = spec.open(
                        new DeviceContext(spec.settings(), log, new DeviceEvents(), scheduler::holdsControlLock),
                        scheduler);
                cmIsOpen = true;
                resources.add(transport::free);
                resources.add(this::closeCm);
                firstAddress = transport.cm().address();
            }
            welcome = spec.narrow(transport.device().attributes(), transport.cmAttributes());
            agent = new ForwardingAgent(
                    transport.device(), doorbells, lock, spec.options().spins(), disconnect);
            agent.start();
            resources.add(agent::stop);
            ClientContext context = new ClientContext(
                    transport,
                    welcome.transport().device(),
                    scheduler,
                    workers,
                    lock,
                    table,
                    agent,
                    doorbells,
                    outbound,
                    counters,
                    log);
            new DeviceService(context).addTo(handlers);
            new CmService(context).addTo(handlers);
            assert HeldLocks.addControlLock(control);
            rollback.commit();
        }
    }

    /** Returns the reply to the request that opened this adapter. */
    public Welcome welcome() {
        return welcome;
    }

    /** Starts to handle a request, and returns the reply, which may come on any thread. */
    public CompletableFuture<Envelope> handle(Envelope request) {
        Function<Envelope, CompletableFuture<Envelope>> handler = handlers.find(request.message());
        if (handler == null) {
            throw RequestChecks.invalid("the request is not valid once an adapter is open");
        }
        // Work that was posted before the request takes effect before it.
        agent.takePosts();
        synchronized (control) {
            return handler.apply(request);
        }
    }

    /** Returns the client's status. This takes no lock, so a busy client cannot hold up the caller. */
    public ClientReport report(SeqpacketSocket.Credentials peer) {
        return new ClientReport(
                peer.process(),
                peer.user(),
                entryName,
                transport.locality(),
                firstAddress,
                table.holdings(),
                counters.read());
    }

    /** Starts to free the client's objects. The future completes, on any thread, when all have been freed. */
    public CompletableFuture<Void> freeObjects() {
        transport.device().beginClose();
        synchronized (control) {
            return table.close();
        }
    }

    /** Closes the device and the CM, and ends the threads. The client's objects have been freed. */
    public void close() {
        resources.close();
        assert HeldLocks.removeControlLock(control);
    }

    private void closeCm() {
        synchronized (control) {
            cmIsOpen = false;
            transport.cm().close();
        }
    }

    private void stopScheduler() {
        synchronized (control) {
            scheduler.stop();
        }
        scheduler.join();
    }

    private final class DeviceEvents implements Device.Listener {

        @Override
        public void peerLost(FabricAddress peer, String reason) {
            scheduler.execute(() -> {
                if (cmIsOpen) {
                    transport.cm().peerLost(peer, reason);
                }
            });
            if (outbound.isExtended()) {
                outbound.send(new AdapterLost(peer, reason));
            }
        }

        @Override
        public void failed(EventType type, String reason) {
            outbound.send(new DeviceFailed(type, "in the proxy, " + reason));
        }
    }
}
