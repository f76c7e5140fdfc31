package org.jdapl.internal.proxy.server.resource;

import com.google.errorprone.annotations.concurrent.GuardedBy;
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
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.ClientCounters;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Envelope;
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
    private final ControlThread scheduler = new ControlThread(control);
    private final String entryName;
    private final OutboundQueue outbound;
    private final ResourceTable table;
    private final ClientCounters counters = new ClientCounters();
    private final Transport transport;
    private final Welcome welcome;
    private final IaAddress firstAddress;
    private final ForwardingAgent agent;
    private final RequestHandlers handlers = new RequestHandlers();

    @GuardedBy("control")
    private final Rollback resources = new Rollback();

    /**
     * Opens the adapter. The caller keeps the doorbell page's file.
     *
     * @param disconnect ends the client's session for a given reason. It is called on any thread, with any lock
     */
    public ClientAdapter(
            AdapterSpec spec,
            ProcessQuota.Account account,
            FileDescriptor doorbellFile,
            OutboundQueue outbound,
            Consumer<String> disconnect) {
        this.outbound = outbound;
        entryName = spec.entry().name();
        QueueLock lock = new QueueLock();
        table = new ResourceTable(spec.options().limits(), account, lock, scheduler);
        synchronized (control) {
            try (Rollback rollback = new Rollback()) {
                rollback.add(this::closeResources);
                resources.add(scheduler::stop);
                DeviceContext deviceContext = new DeviceContext(
                        spec.settings(),
                        Log.of(entryName, spec.settings()),
                        new DeviceEvents(),
                        scheduler::holdsControlLock);
                resources.add(account.charge(COST));
                ProxyDoorbellPage doorbells = new ProxyDoorbellPage(doorbellFile);
                resources.add(doorbells::unmap);
                transport = spec.open(deviceContext, scheduler);
                resources.add(transport::close);
                welcome = spec.narrow(transport.device().attributes(), transport.cmAttributes());
                firstAddress = transport.cm().address();
                agent = new ForwardingAgent(
                        transport.device(),
                        doorbells,
                        lock,
                        table,
                        scheduler,
                        spec.options().spins(),
                        disconnect);
                agent.start();
                resources.add(agent::freeCqs);
                resources.add(table::freeAll);
                resources.add(agent::stop);
                ClientContext context = new ClientContext(
                        transport,
                        welcome.transport().device(),
                        scheduler,
                        lock,
                        table,
                        agent,
                        doorbells,
                        outbound,
                        counters);
                new DeviceService(context).addTo(handlers);
                new CmService(context).addTo(handlers);
                rollback.commit();
            }
        }
    }

    /** Returns the reply to the request that opened this adapter. */
    public Welcome welcome() {
        return welcome;
    }

    /** Handles a request under the control lock, and returns the reply. */
    public Envelope handle(Envelope request) {
        Function<Envelope, Envelope> handler = handlers.find(request.message());
        if (handler == null) {
            throw RequestChecks.invalid("an adapter is open");
        }
        synchronized (control) {
            // Work that was posted before the request takes effect before it.
            agent.takePosts();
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

    public void close() {
        try {
            closeResources();
        } finally {
            scheduler.join();
        }
    }

    private void closeResources() {
        synchronized (control) {
            resources.close();
        }
    }

    private final class DeviceEvents implements Device.Listener {
        @Override
        public void peerLost(FabricAddress peer) {
            scheduler.execute(() -> transport.cm().peerLost(peer));
        }

        @Override
        public void failed(EventType type, String reason) {
            outbound.send(new DeviceFailed(type, "in the proxy, " + reason));
        }
    }
}
