package org.jdapl.tools.pair;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServicePoint;
import org.jdapl.internal.value.Durations;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;

/**
 * Connects the two sides of a test. The server sends its {@link AddressRecord} out of band, over TCP. The same socket
 * later shows whether the peer is still alive.
 */
public final class OutOfBandSync implements AutoCloseable {

    /** How long a server has to answer a connect, as in C. */
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(100);

    private static final int REQUEST_BACKLOG = 8;

    private final OutOfBandOptions options;
    private final Consumer<String> progress;
    private final EventWaiter waiter = EventWaiter.blocking(this::requirePeer);
    private @Nullable OutOfBandSocket socket;
    private @Nullable AddressRecord server;
    private @Nullable EventDispatcher requests;
    private @Nullable Long firstRejectionNanos;

    public OutOfBandSync(OutOfBandOptions roleOptions, Consumer<String> progress) {
        this.options = roleOptions;
        this.progress = progress;
    }

    /** Returns the name of the entry to open. A client always takes the name from its server's record. */
    public String entry() throws InterruptedException {
        if (options.isServer()) {
            return options.entry();
        }
        String entry = server().entry();
        Objects.requireNonNull(socket).heartbeat.start();
        if (options.hasEntry() && !options.entry().equals(entry)) {
            options.note(
                    "-P is ignored, because a client opens its server's entry, " + entry + ", not " + options.entry());
        }
        return entry;
    }

    /**
     * Returns the name of the entry to open. A client takes the name from its server's record only if it has no {@code
     * -P}.
     */
    public String ownEntry() throws InterruptedException {
        return options.hasEntry() || options.isServer() ? options.entry() : server().entry();
    }

    /** Returns the server's qualifier. In a server, 0 stands for any free qualifier. */
    public int qualifier() {
        return options.qualifier();
    }

    /** Listens, sends the address record to a client, and waits for that client's request. Only a server calls this. */
    public ConnectionRequest awaitRequest(InterfaceAdapter adapter) throws InterruptedException {
        EventDispatcher dispatcher = adapter.createEventDispatcher(REQUEST_BACKLOG);
        requests = dispatcher;
        publishAddress(Listeners.open(dispatcher, qualifier()));
        return forRequests(waiter).next(dispatcher).request();
    }

    /** Limits a server's waits for requests to the time after which a client gives up. */
    public static EventWaiter forRequests(EventWaiter waiter) {
        return waiter.withTimeout(
                CONNECT_TIMEOUT,
                awaited -> "the client has sent no connection request for " + Durations.seconds(CONNECT_TIMEOUT));
    }

    /** Waits for a client's TCP connection, and sends the client the address of a service point. */
    public void publishAddress(ServicePoint listener) {
        AddressRecord record = new AddressRecord(listener.adapter().address(), options.entry());
        long qualifier = listener.qualifier();
        InetSocketAddress address = options.isPairedServer()
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), options.port())
                : new InetSocketAddress(options.port());
        socket = OutOfBandSocket.accept(address, options.timeout(), port -> {
            progress.accept("Server is waiting for client connection on TCP port " + port + ", qualifier " + qualifier);
            options.announce(Integer.toString(port), qualifier);
        });
        socket.send(record);
        socket.heartbeat.start();
    }

    /** Returns the client's address, in a test whose client replies with an address record of its own. */
    public IaAddress receiveClientAddress() {
        return Objects.requireNonNull(socket).receive().address();
    }

    /** Replies to the server's record with the address of the client's adapter. */
    public void sendClientAddress(InterfaceAdapter adapter) throws InterruptedException {
        AddressRecord record = new AddressRecord(adapter.address(), server().entry());
        Objects.requireNonNull(socket).send(record);
        socket.heartbeat.start();
    }

    /**
     * Decides whether the client should retry a failed connect, and if so sleeps first. Retries are needed because C's
     * servers listen only after they have sent the record.
     */
    public boolean pauseForRetry(Event outcome) throws InterruptedException {
        if (outcome.type() != EventType.NON_PEER_REJECTED) {
            return false;
        }
        if (firstRejectionNanos == null) {
            firstRejectionNanos = System.nanoTime();
        }
        if (System.nanoTime() - firstRejectionNanos > OutOfBandSocket.RETRY_TIMEOUT.toNanos()) {
            return false;
        }
        requirePeer();
        Thread.sleep(OutOfBandSocket.RETRY_MILLIS);
        return true;
    }

    /** Returns the address in the server's record. Only a client calls this. */
    public IaAddress serverAddress() throws InterruptedException {
        return server().address();
    }

    /**
     * Accepts the request from {@link #awaitRequest}, waits until the connection is established, and stops listening.
     */
    public void accept(ConnectionRequest request, Endpoint endpoint, byte[] privateData) throws InterruptedException {
        request.accept(endpoint, privateData);
        Event outcome = awaitConnectionEvent(endpoint);
        if (outcome.type() != EventType.ESTABLISHED) {
            throw new CommandException("cannot accept the client: " + Text.describe(outcome));
        }
        Objects.requireNonNull(requests).close();
    }

    /** Connects to the server. A rejected attempt is retried with a new endpoint. */
    public Connected connect(Supplier<Endpoint> endpoints, byte[] privateData) throws InterruptedException {
        IaAddress address = serverAddress();
        while (true) {
            Endpoint endpoint = endpoints.get();
            endpoint.connect(address, options.qualifier(), CONNECT_TIMEOUT, privateData);
            Event outcome = awaitConnectionEvent(endpoint);
            if (outcome.type() == EventType.ESTABLISHED) {
                return new Connected(endpoint, outcome);
            }
            if (!pauseForRetry(outcome)) {
                throw new CommandException("cannot connect to qualifier " + options.qualifier() + " at " + address
                        + ": " + Text.describe(outcome));
            }
            EventDispatcher receives = endpoint.options().receiveDispatcher();
            endpoint.close();
            receives.poll(flushed -> {}, Integer.MAX_VALUE);
        }
    }

    /** Ends a successful test: the client disconnects, and both sides wait for the disconnect event. */
    public void disconnect(Endpoint endpoint) throws InterruptedException {
        if (!options.isServer()) {
            endpoint.disconnect();
        }
        Event end = awaitConnectionEvent(endpoint);
        if (end.type() != EventType.DISCONNECTED) {
            throw new CommandException("the connection did not disconnect cleanly: " + Text.describe(end));
        }
    }

    /** Explains a terminal event that came in the middle of a test, or a failed completion with the given function. */
    public CommandException failure(Event event, Function<Event, CommandException> ofCompletion)
            throws InterruptedException {
        if (event.type() == EventType.COMPLETION && event.status() != CompletionStatus.FLUSHED) {
            return ofCompletion.apply(event);
        }
        Event end = event.type() == EventType.COMPLETION ? awaitConnectionEvent(event.endpoint()) : event;
        return CommandException.endedEarly(end);
    }

    /**
     * Fails if the peer has exited or is silent. The call allocates nothing, and reads the socket only at intervals.
     */
    public void requirePeer() {
        if (socket != null) {
            socket.heartbeat.requirePeer();
        }
    }

    /** Sleeps until the peer's process has ended. */
    public void awaitPeerExit() throws InterruptedException {
        Objects.requireNonNull(socket).heartbeat.awaitEnd();
    }

    /** Blocks until the next event, and fails if the peer exits or falls silent first. */
    public Event await(EventDispatcher dispatcher) throws InterruptedException {
        return waiter.next(dispatcher);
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
            socket = OutOfBandSocket.connect(options.host(), options.port(), options.timeout());
            server = socket.receive();
        }
        return server;
    }

    /** The endpoint whose attempt succeeded, and the event that holds the server's private data. */
    public record Connected(Endpoint endpoint, Event established) {}
}
