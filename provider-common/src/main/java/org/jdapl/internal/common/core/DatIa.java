package org.jdapl.internal.common.core;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.concurrent.Membarrier;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.ControlThread;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.endpoint.AbstractServicePoint;
import org.jdapl.internal.common.core.endpoint.DatEp;
import org.jdapl.internal.common.core.endpoint.DatPsp;
import org.jdapl.internal.common.core.endpoint.DatRsp;
import org.jdapl.internal.common.core.endpoint.EndpointConfig;
import org.jdapl.internal.common.core.endpoint.FreeQualifiers;
import org.jdapl.internal.common.core.event.DatCno;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.jvm.Unloading;
import org.jspecify.annotations.Nullable;

/**
 * An interface adapter (IA): one open {@code dat.conf} entry, with its device and its CM. It is the root of all
 * lifetimes.
 */
final class DatIa extends Resource implements InterfaceAdapter {
    private static final int ASYNC_CAPACITY = 1024;

    private final String name;
    private final Log log;
    private final ControlThread scheduler;
    private final Transport transport;
    private final ConnectionManager cm;
    private final IaAttributes attributes;
    private final AdapterContext context;

    /** How long a wait spins before it sleeps. */
    private final long spinNanos;

    private final DatEvd asyncEvd;
    private final Runnable unregisterMBean;
    private final PeerLosses peerLosses = new PeerLosses();
    private final FreeQualifiers freeQualifiers = new FreeQualifiers();

    DatIa(RegistryEntry entry, AbstractProvider provider, Settings settings, JmxRegistration jmx) {
        super(Kind.ADAPTER);
        name = entry.name();
        log = Log.of(name, settings);
        spinNanos = settings.spinNanos();

        scheduler = new ControlThread(control);
        calls.setScheduler(scheduler);
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::stopThreads);
            synchronized (control) {
                transport = provider.openTransport(
                        entry,
                        new DeviceContext(settings, log, new DeviceEvents(), scheduler::holdsControlLock),
                        scheduler);
                cm = transport.cm();
            }
            rollback.add(this::closeTransport);
            Device device = transport.device();
            attributes = new IaAttributes(
                    new ProxyConnector.Description(device.attributes(), transport.cmAttributes(), transport.locality()),
                    device.address().gid(),
                    settings);
            context = new AdapterContext(this, scheduler, log, device, cm, attributes, this::reportAsync);
            asyncEvd = DatEvd.createAsync(context, ASYNC_CAPACITY, spinNanos);
            rollback.add(asyncEvd::closeNow);
            Membarrier.prepare();
            if (transport.locality() != Locality.HST) {
                calls.setRemote();
            }
            unregisterMBean = jmx.register(this, this::descendants, log);
            assert HeldLocks.addControlLock(control);
            rollback.commit();
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public IaAddress address() {
        synchronized (control) {
            requireOpen();
            return cm.address();
        }
    }

    @Override
    public AdapterAttributes attributes() {
        requireOpen();
        return attributes;
    }

    @Override
    public EventDispatcher asyncDispatcher() {
        requireOpen();
        return asyncEvd;
    }

    @Override
    public ProtectionZone createProtectionZone() {
        return create(
                transport.device()::createProtectionDomain,
                domain -> new DatPz(context, domain, attributes.policy()),
                ProtectionDomain::close);
    }

    @Override
    public EventDispatcher createEventDispatcher(int capacity) {
        return DatEvd.create(context, capacity, spinNanos);
    }

    @Override
    public NotificationObject createNotificationObject() {
        synchronized (control) {
            requireOpen();
            DatCno cno = new DatCno(context, spinNanos);
            cno.dependOn(this);
            return cno;
        }
    }

    @Override
    public PublicServicePoint createPublicServicePoint(long qualifier, EventDispatcher requests) {
        return listen(requests, dispatcher -> new DatPsp(context, Checks.qualifier(qualifier), dispatcher, null));
    }

    @Override
    public PublicServicePoint createPublicServicePoint(EventDispatcher requests) {
        return freeQualifiers.listen(qualifier -> createPublicServicePoint(qualifier, requests));
    }

    @Override
    public PublicServicePoint createPublicServicePoint(
            long qualifier, EventDispatcher requests, ProtectionZone zone, EndpointOptions options) {
        return listen(
                requests,
                dispatcher -> new DatPsp(context, Checks.qualifier(qualifier), dispatcher, configOf(zone, options)));
    }

    @Override
    public PublicServicePoint createPublicServicePoint(
            EventDispatcher requests, ProtectionZone zone, EndpointOptions options) {
        return freeQualifiers.listen(qualifier -> createPublicServicePoint(qualifier, requests, zone, options));
    }

    @Override
    public ReservedServicePoint createReservedServicePoint(
            long qualifier, EventDispatcher requests, Endpoint endpoint) {
        return listen(requests, dispatcher -> {
            DatEp ours = sibling(endpoint, DatEp.class);
            requireReliable(ours.options());
            ours.requireState("be reserved", EndpointState.UNCONNECTED);
            return new DatRsp(context, Checks.qualifier(qualifier), dispatcher, ours);
        });
    }

    @Override
    public Counters counters() {
        synchronized (control) {
            CounterSet sum = new CounterSet();
            context.addCountsTo(sum);
            sum.add(Counter.HANDSHAKE_RETRIES, cm.retransmissions());
            sum.add(Counter.HANDSHAKE_DUPLICATES, cm.duplicates());
            return sum.snapshot();
        }
    }

    @Override
    public void closeGracefully() {
        closeIf(() -> {
            List<String> open = dependents(Resource.class)
                    .filter(child -> child != asyncEvd)
                    .map(Resource::toString)
                    .toList();
            if (!open.isEmpty()) {
                throw new DatException(
                        ReturnType.INVALID_STATE,
                        this + " cannot close gracefully while these are open: " + String.join(", ", open));
            }
            return true;
        });
        joinThreads();
    }

    @Override
    public void close() {
        closeNow();
        joinThreads();
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        freeLater(this::free);
        transport.device().beginClose();
    }

    PeerLosses peerLosses() {
        return peerLosses;
    }

    private void free() {
        try (Rollback steps = new Rollback()) {
            // A close that was interrupted has returned by now, and does not do this itself.
            steps.add(Unloading::evictRecords);
            steps.add(Membarrier::awaitPrepared);
            steps.add(this::stopThreads);
            steps.add(this::closeTransport);
            steps.add(unregisterMBean);
        }
        assert HeldLocks.removeControlLock(control);
    }

    private void closeTransport() {
        try {
            synchronized (control) {
                cm.close();
            }
        } finally {
            transport.free();
        }
    }

    private void stopThreads() {
        synchronized (control) {
            scheduler.stop();
        }
        calls.shutDown();
    }

    /** Does nothing if an interrupt has left the adapter to close in the background. */
    private void joinThreads() {
        if (isFreed()) {
            scheduler.join();
            calls.join();
            Log.flush();
            Unloading.evictRecords();
        }
    }

    /** Queues an asynchronous event. If the EVD is full, one event beyond its capacity reports that some are lost. */
    private void reportAsync(EventType type, @Nullable Resource subject, String reason) {
        assert holdsControlLock();
        log.failure(() -> type + (subject == null ? "" : " on " + subject) + ": " + reason);
        int room = asyncEvd.capacity() - asyncEvd.size();
        if (room > 0) {
            asyncEvd.add(MutableEvent.async(type, subject, reason));
            return;
        }
        String loss = "the asynchronous dispatcher is full, so this event was dropped: " + type + ": " + reason;
        asyncEvd.countOverflow();
        log.warn(loss);
        if (room == 0) {
            asyncEvd.add(MutableEvent.async(EventType.DISPATCHER_OVERFLOW, asyncEvd, loss));
        }
    }

    /** Returns all open objects of this adapter. */
    private Set<Resource> descendants() {
        Set<Resource> found = new LinkedHashSet<>();
        synchronized (control) {
            collectDependents(this, found);
        }
        return found;
    }

    private static void collectDependents(Resource parent, Set<Resource> found) {
        parent.dependents(Resource.class).filter(found::add).forEach(child -> collectDependents(child, found));
    }

    private <T extends AbstractServicePoint> T listen(EventDispatcher requests, Function<DatEvd, T> constructor) {
        T servicePoint;
        synchronized (control) {
            requireOpen();
            servicePoint = constructor.apply(sibling(requests, DatEvd.class));
        }
        servicePoint.awaitBound();
        return servicePoint;
    }

    private EndpointConfig configOf(ProtectionZone zone, EndpointOptions options) {
        requireReliable(options);
        return sibling(zone, DatPz.class).configure(options);
    }

    private static void requireReliable(EndpointOptions options) {
        if (options.serviceType() != ServiceType.RELIABLE) {
            throw Checks.invalid("a service point can supply only a reliable endpoint;"
                    + " for datagrams, create one endpoint and pass it to accept,"
                    + " since a datagram endpoint can accept any number of requests");
        }
    }

    @Override
    public String toString() {
        return "adapter " + name;
    }

    private final class DeviceEvents implements Device.Listener {

        @Override
        public void peerLost(FabricAddress peer, String reason) {
            scheduler.execute(() -> {
                cm.peerLost(peer, reason);
                peerLosses.report(peer, reason);
            });
        }

        @Override
        public void failed(EventType type, String reason) {
            scheduler.execute(() -> reportAsync(type, null, reason));
        }
    }
}
