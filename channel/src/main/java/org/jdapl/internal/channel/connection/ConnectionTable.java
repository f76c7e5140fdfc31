package org.jdapl.internal.channel.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.channel.endpoint.ChannelEndpoint;
import org.jdapl.internal.channel.endpoint.ConnectionLimits;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.endpoint.NetworkTotals;
import org.jdapl.internal.channel.ring.MappedWriter;
import org.jdapl.internal.channel.ring.WindowGrowth;
import org.jdapl.internal.channel.wait.Progress;
import org.jdapl.internal.channel.wait.TaskThread;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.value.HostPort;
import org.jspecify.annotations.Nullable;

/** Makes and keeps the connections of one network, passes each event to its connection, and owns the network's threads. */
public final class ConnectionTable {
    /** How long an exit waits for peers that take nothing. */
    static final long EXIT_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** The connection requests that may wait for the task thread. */
    private static final int DISPATCHER_CAPACITY = 4096;

    private static final int MAX_LARGE_RINGS = 2;
    private static final long PROBE_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long JOIN_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** DAT's own timeout comes first, since its reason says more. */
    private static final long TIMER_MARGIN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final NetworkContext context;
    private final Log log;
    private final RingTrimmer trimmer;
    private final Semaphore largeRings = new Semaphore(MAX_LARGE_RINGS);

    @GuardedBy("this")
    private final Set<Connection> connections = new HashSet<>();

    @GuardedBy("this")
    private Traffic ofClosed = Traffic.NONE;

    @GuardedBy("this")
    private boolean closed;

    private volatile boolean exiting;

    /** @param onAdapterClosed runs on a thread of the network once its dispatcher has closed, for whatever cause */
    public ConnectionTable(
            InterfaceAdapter adapter,
            ConnectionLimits limits,
            Log log,
            Function<Failure, IOException> exceptions,
            Runnable onAdapterClosed) {
        this.log = log;
        EventDispatcher events = adapter.createEventDispatcher(
                Math.min(DISPATCHER_CAPACITY, adapter.attributes().maxDispatcherCapacity()));
        context = new NetworkContext(
                events,
                new Progress(events, this::route, onAdapterClosed),
                new TaskThread("channel-tasks"),
                new TaskThread("channel-futures"),
                limits,
                new NetworkTotals(),
                exceptions);
        trimmer = new RingTrimmer(context.tasks());
    }

    /** Starts the threads. After a failure, the caller must {@link #close}. */
    public void start() {
        context.tasks().start();
        context.progress().start();
        if (!context.events().adapter().attributes().supports(Capability.PEER_DEATH_DETECTION)) {
            probeAll();
        }
    }

    public NetworkContext context() {
        return context;
    }

    /** Starts to connect. The future fails with an {@link IOException}, and its connection has then been closed. */
    public CompletableFuture<Connection> connect(
            IaAddress address, int port, String peerName, boolean stream, long timeoutNanos) {
        return connect(new Connection(this, stream, null, address, peerName), port, timeoutNanos);
    }

    /** Starts to connect a byte stream to a {@link LabelledListener}. */
    public CompletableFuture<Connection> connect(IaAddress address, int port, ByteBuffer label, long timeoutNanos) {
        return connect(
                new Connection(this, true, label, address, HostPort.text(address.toString(), port)),
                port,
                timeoutNanos);
    }

    /**
     * Tells the peers that this process is exiting, so that they take its disconnects for ends in good order. The connections
     * go on, since other shutdown hooks may need them. Waits a short time for what has been written.
     */
    public void announceExit() {
        long deadline = System.nanoTime() + EXIT_NANOS;
        exiting = true;
        List<Connection> all = list();
        all.forEach(Connection::markExiting);
        all.forEach(connection -> connection.flush(deadline));
    }

    public synchronized boolean isClosed() {
        return closed;
    }

    /** Returns the connections that have not been closed. */
    public synchronized List<Connection> list() {
        return List.copyOf(connections);
    }

    /** Returns the traffic of all connections that there have been. */
    public synchronized Traffic traffic() {
        return connections.stream().map(Traffic::of).reduce(ofClosed, Traffic::plus);
    }

    /** Aborts the connections that are left, waits until a deadline for their readers, and ends the threads. */
    public void close(long deadline) {
        synchronized (this) {
            closed = true;
        }
        try (Rollback steps = new Rollback()) {
            steps.add(() -> context.callbacks().join(JOIN_NANOS));
            steps.add(context.callbacks()::close);
            steps.add(() -> context.tasks().join(JOIN_NANOS));
            steps.add(context.tasks()::close);
            steps.add(context.progress()::close);
            list().forEach(connection -> steps.add(() -> connection.abortAndFree(deadline)));
        }
    }

    boolean isExiting() {
        return exiting;
    }

    Log log() {
        return log;
    }

    CompletableFuture<Connection> accept(ConnectionRequest request, Hello hello, long timeoutNanos) {
        IaAddress peer = request.remoteAddress();
        return open(new Connection(this, hello.stream(), hello.label(), peer, peer.toString()), connection -> {
            connection.handshake().begin(hello, timeoutNanos);
            request.accept(connection.endpoint().endpoint(), connection.hello());
        });
    }

    /** Listens on a port, or on a free one if that is 0. */
    PublicServicePoint createServicePoint(int port) {
        InterfaceAdapter adapter = context.events().adapter();
        return port == 0
                ? adapter.createPublicServicePoint(context.events())
                : adapter.createPublicServicePoint(port, context.events());
    }

    void reject(ConnectionRequest request, Hello.Rejection rejection) {
        context.totals().rejections().incrementAndGet();
        try (request) {
            request.reject(rejection.encode());
        } catch (DatException e) {
            // The request or the adapter has closed, which rejects it too.
        }
    }

    synchronized void remove(Connection connection) {
        if (connections.remove(connection)) {
            ofClosed = ofClosed.plus(Traffic.of(connection));
        }
        if (connection.startedWriter() instanceof MappedWriter mapped) {
            mapped.close();
        }
    }

    void requestTrim(MappedWriter writer) {
        trimmer.add(writer);
    }

    /** Returns null unless both sides let a ring of this capacity grow. */
    @Nullable
    WindowGrowth newGrowth(int capacity) {
        return context.limits().mayGrow() && capacity >= WindowGrowth.LARGEST ? new WindowGrowth(largeRings) : null;
    }

    private CompletableFuture<Connection> connect(Connection fresh, int port, long timeoutNanos) {
        return open(fresh, connection -> {
            connection.handshake().begin(null, timeoutNanos + TIMER_MARGIN_NANOS);
            boolean redirected = connection.isLabelled() && context.isIwarp();
            connection
                    .endpoint()
                    .endpoint()
                    .connect(
                            connection.peer(),
                            redirected ? IwarpOffers.qualifierOf(port) : port,
                            Duration.ofNanos(timeoutNanos),
                            redirected ? IwarpOffers.withPort(connection.hello(), port) : connection.hello());
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the handshake's own future.
    private CompletableFuture<Connection> open(Connection connection, Consumer<Connection> start) {
        try (Rollback rollback = new Rollback()) {
            rollback.add(connection::abort);
            synchronized (this) {
                if (closed) {
                    throw new DatException(ReturnType.INVALID_HANDLE, "the network is closed");
                }
                connections.add(connection);
            }
            CompletableFuture<Connection> result = connection.handshake().result();
            context.progress().addFollower();
            result.whenComplete((made, error) -> context.progress().removeFollower());
            start.accept(connection);
            rollback.commit();
            return result;
        }
    }

    private void route(Event event) {
        if (event.type() == EventType.CONNECTION_REQUEST) {
            ConnectionRequest request = event.request();
            context.tasks().execute(() -> answer(request));
        } else if (event.endpoint().attachment() instanceof ConnectionEvents connection) {
            connection.onEvent(event);
        }
    }

    private void answer(ConnectionRequest request) {
        if (request.servicePoint().attachment() instanceof Acceptor acceptor) {
            acceptor.answer(request);
        } else if (request.servicePoint().attachment() instanceof LabelledListener listener) {
            listener.answer(request);
        } else if (!request.isClosed()) {
            // The request has come before the acceptor knew its service point.
            context.tasks().runLater(ChannelEndpoint.RETRY_NANOS, () -> answer(request));
        }
    }

    /** Where the connection manager cannot tell that a peer has died, only a request that fails can. */
    private void probeAll() {
        context.tasks().runLater(PROBE_NANOS, this::probeAll);
        for (Connection connection : list()) {
            if (connection.startedWriter() != null && connection.failure() == null) {
                connection.endpoint().probe();
            }
        }
    }
}
