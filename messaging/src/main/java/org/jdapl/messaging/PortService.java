package org.jdapl.messaging;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Listens on ports, and looks up the ports of peers. A lookup is a connection request that the listener rejects with its
 * contact, so it works with every connection manager that knows hosts, and leaves no connection behind. The thread and
 * the objects are created at the first use. This class is thread-safe.
 */
final class PortService {
    private static final int BACKLOG = 4096;
    private static final int LOOKUP_THREADS = 16;
    private static final Duration SHORTEST_LOOKUP = Duration.ofSeconds(2);
    private static final Duration LONGEST_LOOKUP = Duration.ofSeconds(5);
    private static final Duration FOREVER = Duration.ofDays(1);

    private final InterfaceAdapter adapter;
    private final boolean knowsHosts;
    private final byte[] reply;
    private final Duration lookupTimeout;

    /** Looking up a host's name can take long, and so can a call through a proxy. */
    private final ExecutorService connectors = MessengerThreads.pool("messenger-lookup", LOOKUP_THREADS);

    private final Map<Endpoint, CompletableFuture<LookupFormat.Listener>> lookups = new ConcurrentHashMap<>();
    private final Set<Integer> ports = ConcurrentHashMap.newKeySet();

    /** Guards the two fields below. It is not a monitor, since creating objects may sleep. */
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable Started started;
    private boolean closed;

    private record Started(ProtectionZone zone, EventDispatcher events, Thread thread) {}

    PortService(InterfaceAdapter adapter, LookupFormat.Listener self, Duration peerTimeout) {
        this.adapter = adapter;
        knowsHosts = adapter.attributes().supports(Capability.HOST_ADDRESSING);
        reply = LookupFormat.reply(self);
        lookupTimeout = Collections.max(
                List.of(SHORTEST_LOOKUP, Collections.min(List.of(LONGEST_LOOKUP, peerTimeout.dividedBy(4)))));
    }

    void requireHosts() {
        if (!knowsHosts) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the entry " + adapter.name()
                            + " lacks the capability HOST_ADDRESSING, so its messengers cannot use "
                            + "host:port contacts; use an entry with scm or cma,"
                            + " or the ud:// contact from Messenger.contact()");
        }
    }

    Contact listen(int port) {
        requireHosts();
        EventDispatcher events = start().events();
        int bound = (int)
                (port == 0 ? adapter.createPublicServicePoint(events) : adapter.createPublicServicePoint(port, events))
                        .qualifier();
        ports.add(bound);
        IaAddress own = adapter.address();
        return Contact.ofPort(own.isFabric() ? "localhost" : own.toString(), bound);
    }

    Set<Integer> ports() {
        return ports;
    }

    /** Starts a lookup, without waiting. Its future fails with a {@link DatException}, on any thread. */
    CompletableFuture<LookupFormat.Listener> lookUp(Contact listener) {
        CompletableFuture<LookupFormat.Listener> result = new CompletableFuture<>();
        try {
            MessengerThreads.execute(connectors, () -> connect(listener, result));
        } catch (DatException e) {
            result.completeExceptionally(e);
        }
        return result;
    }

    /** Frees the ports. */
    void close() {
        connectors.shutdownNow();
        lock.lock();
        try {
            closed = true;
            if (started != null) {
                started.events().close();
                started.zone().close();
                Threads.join(started.thread());
            }
        } finally {
            lock.unlock();
        }
    }

    private Started start() {
        lock.lock();
        try (Rollback rollback = new Rollback()) {
            if (closed) {
                throw new MessagingException(MessagingException.Reason.CLOSED, "the messenger is closed");
            }
            if (started == null) {
                ProtectionZone zone = adapter.createProtectionZone();
                rollback.add(zone::close);
                EventDispatcher events = adapter.createEventDispatcher(
                        Math.min(BACKLOG, adapter.attributes().maxDispatcherCapacity()));
                rollback.add(events::close);
                events.setSpinLimit(Duration.ZERO);
                Thread thread = Threads.daemon("messenger-ports", () -> run(events));
                thread.start();
                started = new Started(zone, events, thread);
                rollback.commit();
            }
            return started;
        } finally {
            lock.unlock();
        }
    }

    private void connect(Contact listener, CompletableFuture<LookupFormat.Listener> result) {
        try (Rollback rollback = new Rollback()) {
            IaAddress host = IaAddress.of(listener.host());
            Started objects = start();
            Endpoint endpoint = objects.zone()
                    .createEndpoint(EndpointOptions.builder(objects.events())
                            .requestDepth(1)
                            .receiveDepth(1)
                            .build());
            rollback.add(endpoint::close);
            lookups.put(endpoint, result);
            rollback.add(() -> lookups.remove(endpoint));
            endpoint.connect(host, listener.port(), lookupTimeout, LookupFormat.request());
            rollback.commit();
        } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
        }
    }

    private void run(EventDispatcher events) {
        while (!events.isClosed()) {
            try {
                events.await(FOREVER).ifPresent(this::handle);
            } catch (DatException | InterruptedException | OutOfMemoryError e) {
                // The dispatcher has closed, or one request could not be answered. Its sender asks again.
            }
        }
    }

    private void handle(Event event) {
        if (event.type() == EventType.CONNECTION_REQUEST) {
            try (ConnectionRequest request = event.request()) {
                request.reject(LookupFormat.hasPrefix(event.privateData()) ? reply : new byte[0]);
            }
            return;
        }
        CompletableFuture<LookupFormat.Listener> result = lookups.remove(event.endpoint());
        if (result != null) {
            try (Endpoint unused = event.endpoint()) {
                result.complete(listenerIn(event));
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        }
    }

    private static LookupFormat.Listener listenerIn(Event event) {
        return switch (event.type()) {
            case PEER_REJECTED -> LookupFormat.listenerIn(event.privateData());
            case ESTABLISHED -> throw LookupFormat.notAMessenger();
            default -> throw new DatException(ReturnType.INVALID_ADDRESS, event.reason());
        };
    }
}
