package org.jdapl.tools.common;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jspecify.annotations.Nullable;

/** Brings the two sides of a test together, through the address record, and then watches that the peer lives. */
public final class Meeting implements AutoCloseable {
    /** The longest that a wait goes without a look at the peer. */
    public static final Duration TICK = Duration.ofMillis(250);

    /** How long a server has to answer a connect, as in C. */
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(100);

    private static final int REQUEST_BACKLOG = 8;

    private final SideOptions side;
    private final Consumer<String> progress;
    private @Nullable RecordSocket socket;
    private @Nullable AddressRecord server;
    private @Nullable EventDispatcher requests;

    public Meeting(SideOptions side, Consumer<String> progress) {
        this.side = side;
        this.progress = progress;
    }

    /** Returns the name of the entry to open, for which a client asks its server. */
    public String entry() throws InterruptedException {
        return side.isServer() ? side.entry() : server().entry();
    }

    /** In the server: listens, then hands the record to a client, and waits for its request. */
    public ConnectionRequest awaitRequest(InterfaceAdapter adapter) throws InterruptedException {
        EventDispatcher dispatcher = adapter.createEventDispatcher(REQUEST_BACKLOG);
        requests = dispatcher;
        invite(dispatcher, 1);
        return await(dispatcher).request();
    }

    /** In the server: listens on a number of consecutive qualifiers, then hands the record to a client. */
    public void invite(EventDispatcher dispatcher, int qualifiers) throws InterruptedException {
        AddressRecord record = new AddressRecord(dispatcher.adapter().address(), entry());
        int qualifier = Listeners.open(dispatcher, side.qualifier(), qualifiers);
        InetSocketAddress address = side.pairedServer
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), side.port())
                : new InetSocketAddress(side.port());
        socket = RecordSocket.accept(address, port -> {
            progress.accept("Server is waiting for client connection on TCP port " + port + ", qualifier " + qualifier);
            side.announce(Integer.toString(port), qualifier);
        });
        socket.send(record);
    }

    /** In the client: returns the address in the server's record. */
    public IaAddress serverAddress() throws InterruptedException {
        return server().address();
    }

    /** In the server: accepts, waits until the connection stands, and stops listening. */
    public void accept(ConnectionRequest request, Endpoint endpoint, byte[] privateData) throws InterruptedException {
        request.accept(endpoint, privateData);
        Event outcome = awaitConnectionEvent(endpoint);
        if (outcome.type() != EventType.ESTABLISHED) {
            throw new Failure("cannot accept the client: " + describe(outcome));
        }
        Objects.requireNonNull(requests).close();
    }

    /**
     * In the client: connects. C's servers listen only after they have sent the record, so a refused attempt is
     * repeated with a new endpoint.
     */
    public Connected connect(Supplier<Endpoint> endpoints, byte[] privateData) throws InterruptedException {
        IaAddress address = serverAddress();
        long start = System.nanoTime();
        while (true) {
            Endpoint endpoint = endpoints.get();
            endpoint.connect(address, side.qualifier(), CONNECT_TIMEOUT, privateData);
            Event outcome = awaitConnectionEvent(endpoint);
            if (outcome.type() == EventType.ESTABLISHED) {
                return new Connected(endpoint, outcome);
            }
            if (outcome.type() != EventType.NON_PEER_REJECTED
                    || System.nanoTime() - start > RecordSocket.PATIENCE.toNanos()) {
                throw new Failure("cannot connect to qualifier " + side.qualifier() + " at " + address + ": "
                        + describe(outcome));
            }
            EventDispatcher receives = endpoint.options().receiveDispatcher();
            endpoint.close();
            receives.poll(flushed -> {}, Integer.MAX_VALUE);
            Thread.sleep(RecordSocket.RETRY_MILLIS);
        }
    }

    /** Ends a test that went well: the client disconnects, and both sides wait to hear of it. */
    public void part(Endpoint endpoint) throws InterruptedException {
        if (!side.isServer()) {
            endpoint.disconnect();
        }
        Event end = awaitConnectionEvent(endpoint);
        if (end.type() != EventType.DISCONNECTED) {
            throw new Failure("the connection did not end in good order: " + describe(end));
        }
    }

    /** Explains a failed completion or a terminal event that came in the middle of a test. */
    public Failure failure(Event event) throws InterruptedException {
        if (event.type() == EventType.COMPLETION && event.status() != CompletionStatus.FLUSHED) {
            return new Failure("a " + event.operation() + " failed with the status " + event.status());
        }
        Event end = event.type() == EventType.COMPLETION ? awaitConnectionEvent(event.endpoint()) : event;
        return new Failure("the connection ended before the test did: " + describe(end));
    }

    /** Fails if the peer's process has ended. It allocates nothing, and looks only now and then. */
    public void requirePeer() {
        if (socket != null) {
            socket.requirePeer();
        }
    }

    /** Sleeps until the peer's process has ended. */
    public void outlivePeer() throws InterruptedException {
        Objects.requireNonNull(socket).awaitEnd();
    }

    /** Sleeps until the next event, for as long as the peer lives. */
    public Event await(EventDispatcher dispatcher) throws InterruptedException {
        while (true) {
            Optional<Event> event = dispatcher.await(TICK);
            if (event.isPresent()) {
                return event.get();
            }
            requirePeer();
        }
    }

    @Override
    public void close() {
        if (socket != null) {
            socket.close();
        }
    }

    private Event awaitConnectionEvent(Endpoint endpoint) throws InterruptedException {
        EventDispatcher dispatcher = endpoint.options().connectionDispatcher();
        Event event;
        do {
            event = await(dispatcher);
        } while (event.type() == EventType.COMPLETION);
        return event;
    }

    private AddressRecord server() throws InterruptedException {
        if (server == null) {
            progress.accept("Running as client - waiting for server input");
            socket = RecordSocket.connect(side.host(), side.port());
            server = socket.receive();
            if (side.entry != null && !side.entry.equals(server.entry())) {
                ErrorReport.note(
                        side.command, "a client opens its server's entry, " + server.entry() + ", not " + side.entry);
            }
        }
        return server;
    }

    static String describe(Event event) {
        return event.reason().isEmpty() ? event.type().name() : event.type() + ", " + event.reason();
    }

    /** The endpoint whose attempt succeeded, and the event that holds the server's private data. */
    public record Connected(Endpoint endpoint, Event established) {}
}
