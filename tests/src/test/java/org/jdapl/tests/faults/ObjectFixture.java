package org.jdapl.tests.faults;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.BufferLease;
import org.jdapl.dat.BufferPool;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.ServiceType;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;

/** One object of every kind, in some state, and values of every type that their methods take. */
final class ObjectFixture implements AutoCloseable {
    /** What has happened to the fixture's objects. */
    enum State {
        UNCONNECTED,
        CONNECTING,
        CONNECTED,
        DISCONNECTING,
        DISCONNECTED,
        BROKEN,
        EACH_CLOSED_TWICE,
        ZONE_CLOSED,
        DISPATCHER_CLOSED,
        ADAPTER_CLOSED
    }

    final Map<Object, Class<?>> objects = new LinkedHashMap<>();

    private final TestEndpoint local;
    private final TestEndpoint remote;
    private final Map<Class<?>, List<Object>> values = new HashMap<>();
    private final String fingerprint;

    ObjectFixture(String entry, State state) {
        local = state == State.ADAPTER_CLOSED ? TestEndpoint.open(entry) : FaultCase.newTestEndpoint(entry, "local");
        remote = FaultCase.newTestEndpoint(entry, "remote");
        populate();
        enter(state);
        fingerprint = fingerprint();
    }

    /** Returns a value of a type. The first is the most sensible. */
    Object valueOf(Class<?> type, Random random, boolean sensible) {
        List<Object> choices = Objects.requireNonNull(values.get(type), type.getName());
        if (!sensible && !type.isPrimitive() && random.nextInt(12) == 0) {
            return null;
        }
        Object value = choices.get(sensible || random.nextBoolean() ? 0 : random.nextInt(choices.size()));
        // An earlier call may have moved a buffer's position to its limit.
        return value instanceof ByteBuffer buffer ? buffer.clear() : value;
    }

    /** Has what a call returned closed along with the rest. */
    void own(Object result) {
        if (result instanceof DatObject object
                && !objects.containsKey(object)
                && !(object instanceof InterfaceAdapter)) {
            local.own(object);
        }
    }

    boolean hasChanged() {
        return !fingerprint().equals(fingerprint);
    }

    @Override
    public void close() {
        local.close();
        remote.close();
    }

    private void populate() {
        ProtectionZone zone = local.zone();
        AdapterAttributes attributes = local.adapter().attributes();
        add(InterfaceAdapter.class, local.adapter());
        add(ProtectionZone.class, zone);
        add(EventDispatcher.class, local.events());
        add(Endpoint.class, local.endpoint());
        add(RequestBatch.class, local.endpoint().createBatch());
        add(LocalMemoryRegion.class, local.memory());
        ByteBuffer buffer = ByteBuffer.allocateDirect(64);
        RegistrationCache cache = zone.createRegistrationCache();
        add(RegistrationCache.class, cache);
        add(LocalMemoryRegion.class, cache.acquire(buffer, 8, 32));
        BufferPool pool = zone.createBufferPool(2, 64);
        add(BufferPool.class, pool);
        add(BufferLease.class, pool.createLease());
        add(NotificationObject.class, local.newNotificationObject(local.events()));
        add(PublicServicePoint.class, local.servicePoint());
        add(ConnectionRequest.class, local.own(remote.sibling().requestAt(local.servicePoint())));
        add(SharedReceiveQueue.class, zone.createSharedReceiveQueue(4, 2));
        boolean hasDatagrams = attributes.supports(Capability.DATAGRAMS);
        Endpoint datagrams = zone.createEndpoint(EndpointOptions.builder(local.events())
                .serviceType(hasDatagrams ? ServiceType.DATAGRAM : ServiceType.RELIABLE)
                .build());
        add(Endpoint.class, datagrams);
        if (hasDatagrams) {
            add(AddressHandle.class, zone.createAddressHandle(datagrams.localAddress()));
        } else {
            offer(AddressHandle.class, (Object) null);
        }
        TestEndpoint reserving = local.sibling();
        add(ReservedServicePoint.class, reserving.reserve());
        offer(MemoryWindow.class, (Object) null);
        if (attributes.supports(Capability.MEMORY_WINDOWS)) {
            values.remove(MemoryWindow.class);
            add(MemoryWindow.class, zone.createMemoryWindow());
        }

        LocalMemoryRegion closed = zone.allocate(8);
        closed.close();
        Scratch scratch = local.newScratch();
        offer(
                LocalMemoryRegion.class,
                closed,
                remote.memory(),
                reserving.memory(),
                zone.map(scratch.file("read-only", 64)));
        offer(Endpoint.class, remote.endpoint(), reserving.endpoint());
        offer(EventDispatcher.class, remote.events(), local.adapter().asyncDispatcher());
        offer(ProtectionZone.class, remote.zone(), reserving.zone());
        offer(
                long.class,
                8L,
                0L,
                1L,
                -1L,
                (long) TestEndpoint.MEMORY,
                TestEndpoint.MEMORY - 7L,
                1L << 31,
                Long.MAX_VALUE,
                Long.MIN_VALUE);
        offer(int.class, 8, 0, 1, -1, TestEndpoint.MEMORY + 1, Integer.MAX_VALUE, Integer.MIN_VALUE);
        offer(byte.class, (byte) 1);
        offer(EventType.class, EventType.COMPLETION, EventType.SOFTWARE);
        offer(boolean.class, true, false);
        offer(byte[].class, new byte[16], new byte[0], new byte[1000]);
        offer(String.class, "name", "", "\n\"", "x".repeat(1000));
        offer(
                Duration.class,
                Duration.ofMillis(1),
                Duration.ZERO,
                Duration.ofSeconds(-1),
                Duration.ofSeconds(Long.MIN_VALUE));
        offer(Object.class, "attachment");
        offer(Class.class, Object.class, String.class);
        offer(
                Path.class,
                scratch.file("file", 64),
                scratch.directory(),
                scratch.directory().resolve("absent"),
                scratch.file("empty", 0));
        offer(
                ByteBuffer.class,
                buffer,
                buffer.asReadOnlyBuffer(),
                ByteBuffer.allocate(8),
                ByteBuffer.allocateDirect(0));
        offer(
                Privilege[].class,
                new Privilege[] {Privilege.LOCAL_WRITE},
                Privilege.values(),
                new Privilege[0],
                new Privilege[1]);
        offer(Set.class, Set.of(Privilege.REMOTE_READ), Set.of(), EnumSet.allOf(Privilege.class));
        offer(
                CompletionFlags.class,
                CompletionFlags.DEFAULT,
                CompletionFlags.SUPPRESS,
                CompletionFlags.UNSIGNALLED,
                CompletionFlags.FENCE.with(CompletionFlags.SOLICITED));
        offer(
                RemoteRegion.class,
                remote.useMemory(remote.zone().allocate(TestEndpoint.MEMORY, Privilege.values()))
                        .remote(),
                RemoteRegion.of(0, 0, 0),
                RemoteRegion.of(-8, Long.MAX_VALUE, -1),
                RemoteRegion.ofChunks(4090, 100, 4096, 1, 2));
        offer(
                IaAddress.class,
                remote.adapter().address(),
                datagrams.localAddress(),
                IaAddress.ofFabric(0, 0, new byte[16], 0),
                IaAddress.of("127.0.0.1"));
        offer(
                SegmentList.class,
                new SegmentList().add(local.memory(), 0, 64),
                new SegmentList(),
                new SegmentList().add(closed, 0, 1),
                new SegmentList().add(local.memory(), 0, 8).add(local.memory(), Long.MAX_VALUE, 8));
        offer(
                EndpointOptions.class,
                local.endpoint().options(),
                datagrams.options(),
                remote.endpoint().options(),
                EndpointOptions.builder(local.events())
                        .requestDepth(Integer.MAX_VALUE)
                        .build());
        offer(
                CacheOptions.class,
                cache.options(),
                CacheOptions.builder().maxEntries(-1).build());
        offer(EventHandler.class, (EventHandler) Event::copy);
        offer(Consumer.class, (Consumer<Object>) unused -> {});
    }

    private void enter(State state) {
        if (state == State.CONNECTING) {
            remote.own(local.requestAt(remote.servicePoint()));
        } else if (state != State.UNCONNECTED) {
            local.connect(remote);
            local.receive(8, 1);
        }
        switch (state) {
            case UNCONNECTED, CONNECTING, CONNECTED -> {}
            case DISCONNECTING -> {
                // The peer has no receive for this send.
                local.send(8, 2);
                local.endpoint().disconnectGracefully(Duration.ofDays(1));
            }
            case DISCONNECTED, BROKEN -> {
                if (state == State.BROKEN) {
                    local.endpoint().postRdmaWrite(local.memory(), 0, 8, remote.forbiddenMemory(), 0, 2);
                } else {
                    remote.endpoint().disconnect();
                }
                Waiting.until("it has ended", () -> local.endpoint().state() == EndpointState.DISCONNECTED);
            }
            case EACH_CLOSED_TWICE -> {
                List<Object> childrenFirst = new ArrayList<>(objects.keySet()).subList(1, objects.size());
                Collections.reverse(childrenFirst);
                childrenFirst.stream()
                        .filter(DatObject.class::isInstance)
                        .map(DatObject.class::cast)
                        .forEach(object -> {
                            object.close();
                            object.close();
                        });
            }
            case ZONE_CLOSED -> local.zone().close();
            case DISPATCHER_CLOSED -> local.events().close();
            case ADAPTER_CLOSED -> local.adapter().close();
        }
    }

    private String fingerprint() {
        return objects.keySet().stream()
                .map(object -> object instanceof Endpoint endpoint
                        ? endpoint.state() + " " + endpoint.isClosed()
                        : Boolean.toString(object instanceof DatObject ours && ours.isClosed()))
                .toList()
                .toString();
    }

    private <T> void add(Class<T> type, T object) {
        objects.put(object, type);
        offer(type, object);
    }

    private void offer(Class<?> type, Object... more) {
        values.computeIfAbsent(type, unused -> new ArrayList<>()).addAll(Arrays.asList(more));
    }
}
