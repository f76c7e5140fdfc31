package org.jdapl.tools.pair;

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
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;

/** Brings the two sides of a test together, through the address record, and then watches that the peer lives. */
public final class OutOfBandSync implements AutoCloseable {
    /** The longest that a wait goes without a look at the peer. */
    public static final Duration TICK = Duration.ofMillis(250);

    /** How long a server has to answer a connect, as in C. */
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(100);

    private static final int REQUEST_BACKLOG = 8;

    private final OutOfBandOptions side;
    private final Consumer<String> progress;
    private @Nullable OutOfBandSocket socket;
    private @Nullable AddressRecord server;
    private @Nullable EventDispatcher requests;
    private @Nullable Long firstRefusal;

    public OutOfBandSync(OutOfBandOptions side, Consumer<String> progress) {
        this.side = side;
        this.progress = progress;
    }

    /** Returns the name of the entry to open, for which a client asks its server. */
    public String entry() throws InterruptedException {
        if (side.isServer()) {
            return side.entry();
        }
        String entry = server().entry();
        if (side.entry != null && !side.entry.equals(entry)) {
            ErrorReport.note(side.command, "a client opens its server's entry, " + entry + ", not " + side.entry);
        }
        return entry;
    }

    /** Returns the name of the entry to open, for which a client asks its server only if it was given none. */
    public String ownEntry() throws InterruptedException {
        return side.entry == null ? entry() : side.entry;
    }

    /** Returns the server's qualifier, which in a server may be 0 for any. */
    public int qualifier() {
        return side.qualifier();
    }

    /** In the server: listens, then hands the record to a client, and waits for its request. */
    public ConnectionRequest awaitRequest(InterfaceAdapter adapter) throws InterruptedException {
        EventDispatcher dispatcher = adapter.createEventDispatcher(REQUEST_BACKLOG);
        requests = dispatcher;
        invite(Listeners.open(dispatcher, qualifier()));
        return await(dispatcher).request();
    }

    /** In a server that listens: hands the record to a client. */
    public void invite(ServicePoint listener) {
        AddressRecord record = new AddressRecord(listener.adapter().address(), side.entry());
        long qualifier = listener.qualifier();
        InetSocketAddress address = side.pairedServer
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), side.port())
                : new InetSocketAddress(side.port());
        socket = OutOfBandSocket.accept(address, port -> {
            progress.accept("Server is waiting for client connection on TCP port " + port + ", qualifier " + qualifier);
            side.announce(Integer.toString(port), qualifier);
        });
        socket.send(record);
    }

    /** In the server of a test whose client answers the record with its own: returns the client's address. */
    public IaAddress awaitAnswer() {
        return Objects.requireNonNull(socket).receive().address();
    }

    /** In the client of such a test: tells the server where an adapter is. */
    public void answer(InterfaceAdapter adapter) throws InterruptedException {
        AddressRecord record = new AddressRecord(adapter.address(), server().entry());
        Objects.requireNonNull(socket).send(record);
    }

    /**
     * In the client: decides whether to repeat a connect that failed, and if so pauses first. C's servers listen only
     * after they have sent the record.
     */
    public boolean pauseForRetry(Event outcome) throws InterruptedException {
        if (outcome.type() != EventType.NON_PEER_REJECTED) {
            return false;
        }
        if (firstRefusal == null) {
            firstRefusal = System.nanoTime();
        }
        if (System.nanoTime() - firstRefusal > OutOfBandSocket.PATIENCE.toNanos()) {
            return false;
        }
        requirePeer();
        Thread.sleep(OutOfBandSocket.RETRY_MILLIS);
        return true;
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
            throw new CommandException("cannot accept the client: " + Text.describe(outcome));
        }
        Objects.requireNonNull(requests).close();
    }

    /** In the client: connects. A refused attempt is repeated with a new endpoint. */
    public Connected connect(Supplier<Endpoint> endpoints, byte[] privateData) throws InterruptedException {
        IaAddress address = serverAddress();
        while (true) {
            Endpoint endpoint = endpoints.get();
            endpoint.connect(address, side.qualifier(), CONNECT_TIMEOUT, privateData);
            Event outcome = awaitConnectionEvent(endpoint);
            if (outcome.type() == EventType.ESTABLISHED) {
                return new Connected(endpoint, outcome);
            }
            if (!pauseForRetry(outcome)) {
                throw new CommandException("cannot connect to qualifier " + side.qualifier() + " at " + address + ": "
                        + Text.describe(outcome));
            }
            EventDispatcher receives = endpoint.options().receiveDispatcher();
            endpoint.close();
            receives.poll(flushed -> {}, Integer.MAX_VALUE);
        }
    }

    /** Ends a test that went well: the client disconnects, and both sides wait to hear of it. */
    public void part(Endpoint endpoint) throws InterruptedException {
        if (!side.isServer()) {
            endpoint.disconnect();
        }
        Event end = awaitConnectionEvent(endpoint);
        if (end.type() != EventType.DISCONNECTED) {
            throw new CommandException("the connection did not end in good order: " + Text.describe(end));
        }
    }

    /** Explains a failed completion or a terminal event that came in the middle of a test. */
    public CommandException failure(Event event) throws InterruptedException {
        if (event.type() == EventType.COMPLETION && event.status() != CompletionStatus.FLUSHED) {
            return CommandException.of(event);
        }
        Event end = event.type() == EventType.COMPLETION ? awaitConnectionEvent(event.endpoint()) : event;
        return CommandException.endedEarly(end);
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
            socket = OutOfBandSocket.connect(side.host(), side.port());
            server = socket.receive();
        }
        return server;
    }

    /** The endpoint whose attempt succeeded, and the event that holds the server's private data. */
    public record Connected(Endpoint endpoint, Event established) {}
}
