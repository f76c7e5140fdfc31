package org.jdapl.internal.common.core;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.os.Undo;
import org.jspecify.annotations.Nullable;

/** An open entry: one device, one handshake, and the root of all lifetimes. */
final class Adapter extends Resource implements InterfaceAdapter {
    private static final int ASYNC_CAPACITY = 1024;
    private static final int DEFAULT_SPIN_MICROS = 50;

    final Log log;
    final ControlThread scheduler;
    final Device device;
    final Handshake handshake;
    final AdapterAttributes attributes;
    final long spinNanos;

    private final String name;
    private final Dispatcher async;

    Adapter(RegistryEntry entry, HandshakeProvider provider) {
        super(Kind.ADAPTER, new Object());
        name = entry.name();
        Settings settings = Settings.current();
        log = Log.of(name, settings);
        // With one CPU, spinning only keeps the peer from answering.
        int spinMicros = Runtime.getRuntime().availableProcessors() > 1 ? DEFAULT_SPIN_MICROS : 0;
        spinNanos =
                TimeUnit.MICROSECONDS.toNanos(settings.number("JDAPL_SPIN_MICROS", spinMicros, 0, Integer.MAX_VALUE));
        scheduler = new ControlThread(control);
        synchronized (control) {
            try (Undo undo = new Undo()) {
                undo.add(scheduler::stop);
                device = provider.openDevice(entry, new DeviceContext(settings, log, new DeviceEvents()));
                undo.add(device::close);
                handshake = provider.createHandshake(new HandshakeContext(entry, device, scheduler, settings, log));
                undo.add(handshake::close);
                attributes = new Attributes(device, handshake);
                async = new Dispatcher(this, ASYNC_CAPACITY, false);
                async.dependOn(this);
                undo.commit();
            }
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
            return handshake.address();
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
        return async;
    }

    @Override
    public ProtectionZone createProtectionZone() {
        return create(() -> new Zone(this));
    }

    @Override
    public EventDispatcher createEventDispatcher(int capacity) {
        return create(() -> {
            Checks.range("the capacity of a dispatcher", capacity, 1, attributes.maxDispatcherCapacity());
            return new Dispatcher(this, capacity, true);
        });
    }

    @Override
    public NotificationObject createNotificationObject() {
        return create(() -> new Notifier(this));
    }

    @Override
    public PublicServicePoint createPublicServicePoint(long qualifier, EventDispatcher requests) {
        synchronized (control) {
            requireOpen();
            Checks.qualifier(qualifier);
            Dispatcher dispatcher = sibling(requests, Dispatcher.class);
            Listening servicePoint = new Listening(this, qualifier, dispatcher);
            servicePoint.dependOn(this, dispatcher);
            return servicePoint;
        }
    }

    @Override
    public void closeGracefully() {
        synchronized (control) {
            List<String> open = dependents().stream()
                    .filter(child -> child != async)
                    .map(Resource::toString)
                    .toList();
            if (!open.isEmpty()) {
                throw new DatException(
                        ReturnType.INVALID_STATE,
                        this + " cannot close gracefully while these are open: " + String.join(", ", open));
            }
            closeNow();
        }
        scheduler.join();
    }

    @Override
    public void close() {
        closeNow();
        scheduler.join();
    }

    @Override
    void release() {
        try (Undo steps = new Undo()) {
            steps.add(scheduler::stop);
            steps.add(device::close);
            steps.add(handshake::close);
        }
    }

    /** With the control lock: queues an asynchronous event, or logs it if no one has been taking them. */
    void reportAsync(EventType type, @Nullable ReliableEndpoint endpoint, String reason) {
        if (!async.offer(EventRecord.notice(type, endpoint, reason))) {
            log.warn("the asynchronous dispatcher is full, and misses " + type + ": " + reason);
        }
    }

    private <T extends Resource> T create(Supplier<T> constructor) {
        synchronized (control) {
            requireOpen();
            T child = constructor.get();
            child.dependOn(this);
            return child;
        }
    }

    @Override
    public String toString() {
        return "adapter " + name;
    }

    private final class DeviceEvents implements Device.Listener {
        @Override
        public void peerLost(FabricAddress peer) {
            scheduler.execute(() -> handshake.peerLost(peer));
        }

        @Override
        public void failed(EventType type, String reason) {
            scheduler.execute(() -> reportAsync(type, null, reason));
        }
    }
}
