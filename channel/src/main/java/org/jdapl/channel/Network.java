package org.jdapl.channel;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.channel.connection.Acceptor;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.TaskThread;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.JmxRegistration;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.value.Durations;
import org.jdapl.registry.Dat;

/**
 * Creates and owns channels. A server {@linkplain #listen listens} on a port, and a client
 * {@linkplain #connect(String, Duration) connects} to that port. A network is thread-safe.
 *
 * <p>A network runs on one <em>adapter</em>, which is an open device: shared memory or an RDMA card. The configuration
 * file {@code dat.conf} lists the ways to open a device, and each of its <em>entries</em> has a name. For example, the
 * entry {@code ofa-v2-scif0-m} connects processes on one host through shared memory, and needs no special hardware.
 *
 * <pre>{@code
 * try (Network network = Network.open("ofa-v2-scif0-m")) {
 *     MessageChannel channel = network.connect("localhost:7000", timeout);
 *     channel.send(request, timeout);
 *     ByteBuffer reply = channel.receive(timeout).orElseThrow();
 * }
 * }</pre>
 */
public final class Network implements Closeable {
    private static final long JOIN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final InterfaceAdapter adapter;
    private final boolean ownsAdapter;
    private final NetworkOptions options;
    private final long spinNanos;
    private final Log log;
    private final ConnectionTable table;
    private final TaskThread reconnecting = new TaskThread("channel-reconnect");
    private final NetworkCounters counters;
    private volatile Runnable unregister = () -> {};

    @GuardedBy("this")
    private final Set<Selectable> open = new HashSet<>();

    @GuardedBy("this")
    private final Set<ChannelSelector> selectors = new HashSet<>();

    @GuardedBy("this")
    private boolean closed;

    private Network(InterfaceAdapter adapter, boolean ownsAdapter, NetworkOptions options, Settings settings) {
        this.adapter = adapter;
        this.ownsAdapter = ownsAdapter;
        this.options = options;
        spinNanos = options.spinLimit().map(Deadline::nanosOf).orElseGet(settings::spinNanos);
        log = Log.of(adapter.name(), settings);
        table = new ConnectionTable(adapter, options.limits(), log, ChannelException::of, this::adapterClosed);
        counters = new NetworkCounters(adapter.name(), table, this::openChannels);
    }

    /** Like {@link #open(String, NetworkOptions)}, with the default options. */
    public static Network open(String entry) {
        return open(entry, NetworkOptions.builder().build());
    }

    /**
     * Opens a network on an entry of {@code dat.conf}, such as {@code ofa-v2-scif0-m}. The network opens an adapter of
     * its own, and closes that adapter when the network is closed.
     *
     * @throws DatException if the entry cannot be opened
     */
    public static Network open(String entry, NetworkOptions options) {
        Objects.requireNonNull(options, "options");
        InterfaceAdapter adapter = Dat.open(entry);
        try (Rollback rollback = new Rollback()) {
            rollback.add(adapter::close);
            Network network = start(adapter, true, options);
            rollback.commit();
            return network;
        }
    }

    /** Like {@link #on(InterfaceAdapter, NetworkOptions)}, with the default options. */
    public static Network on(InterfaceAdapter adapter) {
        return on(adapter, NetworkOptions.builder().build());
    }

    /**
     * Opens a network on an adapter that is already open. Closing the network leaves the adapter open. Closing the
     * adapter aborts the network's channels.
     */
    public static Network on(InterfaceAdapter adapter, NetworkOptions options) {
        return start(adapter, false, options);
    }

    /**
     * Listens for message channels.
     *
     * @param port from 1 to 65535, or 0 for any free port. The lower-level DAT API calls this number a connection
     *     qualifier. It is not the TCP port of the same number, except on iWARP, which is RDMA over TCP
     * @throws ChannelException if the port is in use
     */
    public ChannelListener listen(int port) throws IOException {
        return adopt(new ChannelListener(this, acceptor(port, false)));
    }

    /** Listens for byte streams, as {@link #listen} does for message channels. */
    public StreamListener listenForStreams(int port) throws IOException {
        return adopt(new StreamListener(this, acceptor(port, true)));
    }

    /**
     * Connects to a {@link ChannelListener}, and returns the channel.
     *
     * @param address {@code host:port}, or the result of the server's {@link PortListener#address}
     * @param timeout how long to wait for the connection; more than zero
     * @throws ChannelException if nothing listens at the address, or the listener has rejected the request or has not
     *     answered in time
     */
    public MessageChannel connect(String address, Duration timeout) throws IOException, InterruptedException {
        return channelOn(dialer(address, false, timeout).dial());
    }

    /**
     * Connects a message channel that reconnects in the background whenever its connection ends, for any reason.
     * Messages may be lost between two connections, so the channel then throws a {@link GapException} until you call
     * {@link GapException#resume}. If the new connection is not ready by then, sends behave as if the channel were
     * full, and receives as if it were empty.
     *
     * @param timeout how long this call keeps trying, and how long each later attempt may take
     */
    public MessageChannel connect(String address, Duration timeout, ReconnectPolicy policy)
            throws IOException, InterruptedException {
        Objects.requireNonNull(policy, "policy");
        Dialer dialer = dialer(address, false, timeout);
        MessageReceiver first =
                new MessageReceiver(dialer.dial(policy), context().progress());
        return adopt(new MessageChannel(this, new Reconnector(dialer, context(), policy, first), first));
    }

    /**
     * Connects to a {@link StreamListener}, and returns the stream. The arguments and failures are those of
     * {@link #connect(String, Duration)}.
     */
    public ByteStream connectStream(String address, Duration timeout) throws IOException, InterruptedException {
        return streamOn(dialer(address, true, timeout).dial());
    }

    /** Creates a selector for this network's channels, streams and listeners. */
    public synchronized ChannelSelector openSelector() throws IOException {
        requireOpen();
        ChannelSelector selector = new ChannelSelector(this);
        selectors.add(selector);
        return selector;
    }

    /**
     * Returns the adapter: the open device on which this network runs. Use it to read the device's attributes and
     * counters, or to use the lower-level DAT API alongside channels.
     */
    public InterfaceAdapter adapter() {
        return adapter;
    }

    /** Returns the options that this network was opened with. */
    public NetworkOptions options() {
        return options;
    }

    /**
     * Returns the counters, which cover both open and closed channels. They can still be read after the network is
     * closed.
     */
    public NetworkMXBean counters() {
        return counters;
    }

    /**
     * Closes all selectors, listeners, channels and streams, as their own {@code close} would, and ends the network's threads. A
     * second close does nothing.
     */
    @Override
    public void close() throws IOException {
        List<Selectable> mine;
        List<ChannelSelector> waiting;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            mine = open.stream().filter(Selectable::tryStartClosing).toList();
            waiting = List.copyOf(selectors);
        }
        try (Rollback last = new Rollback()) {
            if (ownsAdapter) {
                last.add(adapter::close);
            }
            last.add(() -> reconnecting.join(JOIN_NANOS));
            last.add(() -> table.close(lingerDeadline()));
            last.add(reconnecting::close);
            last.add(unregister);
            waiting.forEach(ChannelSelector::close);
            // The listeners go last, or a channel to one of them would find its peer lost.
            Map<Boolean, List<Selectable>> listens =
                    mine.stream().collect(Collectors.partitioningBy(PortListener.class::isInstance));
            listens.getOrDefault(true, List.of()).forEach(listener -> last.add(listener::free));
            closeAll(listens.getOrDefault(false, List.of()));
        }
    }

    @Override
    public String toString() {
        return "network on " + adapter.name();
    }

    NetworkContext context() {
        return table.context();
    }

    long spinNanos() {
        return spinNanos;
    }

    long lingerDeadline() {
        return Deadline.after(options.linger());
    }

    MessageChannel channelOn(Connection connection) throws IOException {
        MessageReceiver receiver = new MessageReceiver(connection, context().progress());
        return adopt(new MessageChannel(this, new FixedConnection(connection), receiver));
    }

    ByteStream streamOn(Connection connection) throws IOException {
        return adopt(new ByteStream(this, connection));
    }

    void requireDelivery(Connection connection, long deadline) throws ChannelException {
        if (!connection.awaitDelivery(deadline)) {
            throw new ChannelException("the channel is closed, but its last bytes may not have reached "
                    + connection.peerName()
                    + (Thread.currentThread().isInterrupted()
                            ? ", because this thread was interrupted"
                            : " within the linger time of " + Durations.seconds(options.linger())));
        }
    }

    synchronized void forget(Selectable closedNow) {
        open.remove(closedNow);
    }

    synchronized void forget(ChannelSelector closedNow) {
        selectors.remove(closedNow);
    }

    private static Network start(InterfaceAdapter adapter, boolean ownsAdapter, NetworkOptions options) {
        Settings settings = Settings.current();
        Network network = new Network(adapter, ownsAdapter, options, settings);
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> network.table.close(System.nanoTime()));
            network.table.start();
            network.unregister =
                    JmxRegistration.register(settings, "Network", adapter.name(), network.counters, network.log);
            rollback.commit();
            return network;
        }
    }

    /** All peers are told first, so that their answers overlap. */
    private void closeAll(List<Selectable> all) throws IOException {
        long deadline = lingerDeadline();
        all.forEach(each -> each.beginClose(deadline));
        long deliveryDeadline = lingerDeadline();
        List<IOException> failures = new ArrayList<>();
        for (Selectable each : all) {
            try {
                each.finishClose(deliveryDeadline);
            } catch (IOException e) {
                failures.add(e);
            }
        }
        // Another thread may be in the middle of closing a channel, whose messages must still get out.
        Backoff.until(() -> openChannels() == 0, Deadline.left(deliveryDeadline));
        if (!failures.isEmpty()) {
            failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
    }

    /** Nothing can be delivered any more, so no close may wait. */
    private void adapterClosed() {
        table.list().forEach(Connection::abort);
        try {
            close();
        } catch (IOException e) {
            log.warn("an adapter was closed before its network, and closing the network's channels failed: "
                    + e.getMessage());
        }
    }

    private Acceptor acceptor(int port, boolean stream) throws IOException {
        if (port < 0 || port > ChannelAddress.MAX_PORT) {
            throw new IllegalArgumentException(
                    "the port is " + port + ", but must be from 0 to " + ChannelAddress.MAX_PORT);
        }
        requireOpen();
        try {
            return new Acceptor(table, port, stream, options.backlog());
        } catch (DatException e) {
            requireOpen();
            throw ChannelException.cannot("listen on port " + port, e);
        }
    }

    private Dialer dialer(String address, boolean stream, Duration timeout) throws IOException {
        ChannelAddress parsed = ChannelAddress.parse(address);
        if (Deadline.nanosOf(timeout) == 0) {
            throw new IllegalArgumentException("the timeout of a connect must be more than zero");
        }
        requireOpen();
        return new Dialer(table, reconnecting, parsed, stream, Deadline.nanosOf(timeout));
    }

    private <T extends Selectable> T adopt(T made) throws IOException {
        synchronized (this) {
            if (!closed) {
                open.add(made);
                return made;
            }
        }
        made.close();
        throw new ClosedChannelException();
    }

    private synchronized void requireOpen() throws ClosedChannelException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }

    private synchronized long openChannels() {
        return open.stream().filter(each -> !(each instanceof PortListener)).count();
    }
}
