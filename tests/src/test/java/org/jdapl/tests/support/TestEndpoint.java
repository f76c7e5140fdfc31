package org.jdapl.tests.support;

import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ENDPOINT_BROKEN;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ServicePoint;
import org.jdapl.registry.Dat;

/**
 * What one end of a test needs: a zone, a dispatcher and, made on first use, an endpoint, a region and a service point.
 * Closing the test endpoint closes all of those.
 */
public final class TestEndpoint implements AutoCloseable {
    /** The length of {@link #memory} unless a case asks for another. */
    public static final int MEMORY = 8192;

    private static final int CAPACITY = 256;

    // The qualifiers are above dtest's port and below the kernel's ephemeral ones, also after scm has added 1000.
    private static final int FIRST_QUALIFIER = 16_000;
    private static final int LAST_QUALIFIER = 31_000;
    private static final int QUALIFIER_TRIES = 100;

    private final InterfaceAdapter adapter;
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();
    private final ProtectionZone zone;
    private final EventDispatcher events;
    private Endpoint endpoint;
    private LocalMemoryRegion memory;
    private PublicServicePoint servicePoint;

    /** Creates a test endpoint on an adapter that outlives it. */
    public TestEndpoint(InterfaceAdapter adapter) {
        this.adapter = adapter;
        zone = own(adapter.createProtectionZone());
        events = newDispatcher(CAPACITY);
    }

    /** Creates a test endpoint with an adapter of its own. */
    public static TestEndpoint open(String entry) {
        TestEndpoint testEndpoint = new TestEndpoint(Dat.open(entry));
        testEndpoint.cleanUps.addLast(testEndpoint.adapter::close);
        return testEndpoint;
    }

    public InterfaceAdapter adapter() {
        return adapter;
    }

    public ProtectionZone zone() {
        return zone;
    }

    public EventDispatcher events() {
        return events;
    }

    /** Has an object closed along with this test endpoint. */
    public <T extends DatObject> T own(T object) {
        cleanUps.addFirst(object::close);
        return object;
    }

    /** Creates another test endpoint on the same adapter, which closes along with this one. */
    public TestEndpoint sibling() {
        TestEndpoint sibling = new TestEndpoint(adapter);
        cleanUps.addFirst(sibling::close);
        return sibling;
    }

    /** Creates a directory that is deleted along with this test endpoint. */
    public Scratch newScratch() {
        Scratch scratch = new Scratch();
        cleanUps.addLast(scratch::close);
        return scratch;
    }

    public EventDispatcher newDispatcher(int capacity) {
        return own(adapter.createEventDispatcher(capacity));
    }

    /** Creates a notification object with some dispatchers attached. */
    public NotificationObject newNotificationObject(EventDispatcher... attached) {
        NotificationObject notification = own(adapter.createNotificationObject());
        Arrays.stream(attached).forEach(notification::attach);
        return notification;
    }

    public Endpoint endpoint() {
        return endpoint == null ? useEndpoint(options -> options) : endpoint;
    }

    /** Makes a new endpoint the current one. The last one stays open. */
    public Endpoint useEndpoint(UnaryOperator<EndpointOptions.Builder> options) {
        return useEndpoint(zone.createEndpoint(
                options.apply(EndpointOptions.builder(events)).build()));
    }

    /** Makes an endpoint the current one. */
    public Endpoint useEndpoint(Endpoint current) {
        endpoint = current;
        return current;
    }

    /** Makes a new endpoint, with this depth for both its queues, the current one. */
    public Endpoint useDepth(int depth) {
        return useEndpoint(options -> options.requestDepth(depth).receiveDepth(depth));
    }

    public LocalMemoryRegion memory() {
        return memory == null ? useMemory(MemoryKind.ALLOCATED, MEMORY) : memory;
    }

    /** Makes a new blank region the current one, which peers may read and write if the adapter allows that. The last one stays open. */
    public LocalMemoryRegion useMemory(MemoryKind kind, long length) {
        return useMemory(
                kind.asTarget(zone) == kind
                        ? kind.create(zone, length, LOCAL_WRITE, REMOTE_READ, REMOTE_WRITE)
                        : kind.create(zone, length, LOCAL_WRITE));
    }

    /** Makes a new blank region that peers can reach the current one. The region is of the given kind if possible. */
    public LocalMemoryRegion useTarget(MemoryKind kind, long length) {
        return useMemory(kind.asTarget(zone), length);
    }

    /** Blanks a region and makes it the current one. */
    public LocalMemoryRegion useMemory(LocalMemoryRegion region) {
        memory = region;
        Contents.blank(region);
        return region;
    }

    /** Returns new memory that peers may not write, so that a write to it breaks its connection. */
    public RemoteRegion forbiddenMemory() {
        return zone.allocate(8, REMOTE_READ).remote();
    }

    /** Returns a service point with a dispatcher of its own. */
    public PublicServicePoint servicePoint() {
        if (servicePoint == null) {
            servicePoint = listen(newDispatcher(CAPACITY));
        }
        return servicePoint;
    }

    /** Closes that service point and its dispatcher, and returns a new one. */
    public PublicServicePoint renewServicePoint() {
        servicePoint().dispatcher().close();
        servicePoint = null;
        return servicePoint();
    }

    /** Listens on a qualifier that is free, so that several runs can share a host. */
    public PublicServicePoint listen(EventDispatcher requests) {
        return listen(requests, FIRST_QUALIFIER, LAST_QUALIFIER);
    }

    /** Listens on a free qualifier within a range. */
    public PublicServicePoint listen(EventDispatcher requests, long first, long last) {
        return onFreeQualifier(first, last, qualifier -> adapter.createPublicServicePoint(qualifier, requests));
    }

    /** Reserves the current endpoint, at a service point with a dispatcher of its own. */
    public ReservedServicePoint reserve() {
        EventDispatcher requests = newDispatcher(CAPACITY);
        return onFreeQualifier(
                FIRST_QUALIFIER,
                LAST_QUALIFIER,
                qualifier -> adapter.createReservedServicePoint(qualifier, requests, endpoint()));
    }

    /** Listens, with a dispatcher of its own, at a service point that makes endpoints in this test endpoint's zone. */
    public PublicServicePoint listenAndMakeEndpoints(UnaryOperator<EndpointOptions.Builder> options) {
        EventDispatcher requests = newDispatcher(CAPACITY);
        EndpointOptions made = options.apply(EndpointOptions.builder(events)).build();
        return onFreeQualifier(
                FIRST_QUALIFIER,
                LAST_QUALIFIER,
                qualifier -> adapter.createPublicServicePoint(qualifier, requests, zone, made));
    }

    private static <T> T onFreeQualifier(long first, long last, LongFunction<T> listen) {
        for (int tries = 1; ; tries++) {
            try {
                return listen.apply(ThreadLocalRandom.current().nextLong(first, last));
            } catch (DatException e) {
                if (e.type() != CONN_QUAL_IN_USE || tries == QUALIFIER_TRIES) {
                    throw e;
                }
            }
        }
    }

    /** Waits for a request to {@link #servicePoint}. */
    public ConnectionRequest nextRequest() {
        return own(
                Events.expect(servicePoint().dispatcher(), CONNECTION_REQUEST).request());
    }

    /** Accepts the next request, and waits until the connection is up. */
    public void accept() {
        nextRequest().accept(endpoint());
        expect(ESTABLISHED);
    }

    /** Starts to connect to a service point. */
    public void startConnect(ServicePoint listener) {
        endpoint().connect(listener.adapter().address(), listener.qualifier(), TIMEOUT);
    }

    /** Starts to connect to a service point of this process, and takes the request there. */
    public ConnectionRequest requestAt(ServicePoint listener) {
        startConnect(listener);
        return own(Events.expect(listener.dispatcher(), CONNECTION_REQUEST).request());
    }

    /** Starts to connect to a peer's service point. */
    public void startConnect(Peer peer) {
        endpoint().connect(peer.address(), peer.qualifier(), TIMEOUT);
    }

    /** Connects the current endpoints of two sides. */
    public void connect(TestEndpoint listener) {
        startConnect(listener.servicePoint());
        listener.accept();
        expect(ESTABLISHED);
    }

    /** Connects the current endpoints of this side and a peer. */
    public void connect(Peer peer) {
        startConnect(peer);
        peer.run(TestEndpoint::accept);
        expect(ESTABLISHED);
    }

    /** Sends from the start of {@link #memory}. */
    public void send(long length, long cookie) {
        endpoint().postSend(memory(), 0, length, cookie);
    }

    /** Posts a receive for the start of {@link #memory}. */
    public void receive(long length, long cookie) {
        endpoint().postReceive(memory(), 0, length, cookie);
    }

    /** Waits for the next event, which must be a connection event of the current endpoint with one of the types. */
    public Event expect(EventType... types) {
        Event event = Events.expect(endpoint().options().connectionDispatcher(), types);
        assertSame(event.endpoint(), endpoint);
        return event;
    }

    /** Waits for an asynchronous event. The adapter is shared, so late ones of an earlier case are passed over. */
    public Event expectAsync(EventType type) {
        Event event;
        do {
            event = Events.expect(adapter.asyncDispatcher(), type, ENDPOINT_BROKEN);
        } while (event.type() != type);
        return event;
    }

    /** Waits for the next event, which must be this successful completion. */
    public Event expectSuccess(Operation operation, long cookie, long length) {
        Event event = Events.next(events);
        Events.assertCompletion(event, operation, cookie, SUCCESS, length);
        assertSame(event.endpoint(), endpoint);
        return event;
    }

    /** Waits for the next event, which must be this failed completion. */
    public void expectFailure(Operation operation, long cookie, CompletionStatus status) {
        Events.assertCompletion(Events.next(events), operation, cookie, status, 0);
    }

    /**
     * Waits for the completion of a request that the peer refuses, or of one behind that. If completions are not
     * acknowledged, a send or a write may have any status, and it is the end of the connection that shows the refusal.
     */
    public void expectRefusal(Operation operation, long cookie, CompletionStatus status) {
        if (isAcknowledged()) {
            expectFailure(operation, cookie, status);
            return;
        }
        Event event = Events.expect(events, COMPLETION);
        assertEquals(List.of(event.operation(), event.cookie()), List.of(operation, cookie));
        assertFalse(operation == Operation.RDMA_READ && event.status() == SUCCESS, "the read succeeded");
        Waiting.until("the connection has ended", () -> endpoint.state() == EndpointState.DISCONNECTED);
    }

    /** Returns the terminal events that can follow when the peer refuses a request. */
    public EventType[] endsAfterRefusal() {
        return isAcknowledged() ? new EventType[] {BROKEN} : new EventType[] {BROKEN, DISCONNECTED};
    }

    /**
     * Returns the terminal events that can follow the accept of a request which its sender has given up. On iWARP a request
     * cannot be withdrawn, so this call first takes the event of a connection that ends at once.
     */
    public EventType[] endsOfALateAccept() {
        if (!Cards.isIwarp(adapter.attributes())) {
            return new EventType[] {EventType.ACCEPT_COMPLETION_ERROR};
        }
        expect(ESTABLISHED);
        return new EventType[] {DISCONNECTED};
    }

    /** Returns the least that the target of an RDMA read needs. */
    public Privilege[] readTargetPrivileges() {
        return adapter.attributes().supports(Capability.READ_WITHOUT_REMOTE_WRITE)
                ? new Privilege[] {LOCAL_WRITE}
                : new Privilege[] {LOCAL_WRITE, REMOTE_WRITE};
    }

    public boolean isAcknowledged() {
        return adapter.attributes().supports(Capability.ACKNOWLEDGED_COMPLETIONS);
    }

    public boolean sendsWait() {
        return adapter.attributes().supports(Capability.SEND_WAITS_FOR_RECEIVE);
    }

    /**
     * Waits for a terminal event with one of the types, and checks that nothing follows it.
     *
     * @return the completions that came before it
     */
    public List<Event> awaitEnd(EventType... types) {
        List<Event> completions = new ArrayList<>();
        Event event = Events.next(events);
        for (; event.type() == COMPLETION; event = Events.next(events)) {
            completions.add(event);
        }
        Events.assertType(event, types);
        assertSame(event.endpoint(), endpoint);
        assertFalse(event.reason().isBlank(), event.type() + " gives no reason");
        assertEquals(endpoint.state(), EndpointState.DISCONNECTED);
        Events.assertEmpty(events);
        return completions;
    }

    /** Waits for a terminal event as {@link #awaitEnd} does, and asserts that no completion comes before it. */
    public void expectEnd(EventType... types) {
        List<Event> completions = awaitEnd(types);
        assertEquals(completions, List.of(), "completions before the terminal event: " + completions);
    }

    @Override
    public void close() {
        while (!cleanUps.isEmpty()) {
            cleanUps.removeFirst().run();
        }
    }
}
