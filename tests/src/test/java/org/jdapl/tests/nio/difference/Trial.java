package org.jdapl.tests.nio.difference;

import static java.nio.channels.SelectionKey.OP_READ;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jdapl.tests.support.Background;

/** One run of a scenario on one route. It opens what the scenario needs, records outcomes, and closes everything. */
final class Trial {
    /** A run whose outcomes must not depend on the provider. */
    interface Scenario {
        void run(Trial trial) throws Exception;
    }

    /** A call with no result. */
    interface Action {
        void run() throws Exception;
    }

    /** Where listeners bind. Over cma it is an address of the RDMA device. */
    static final InetAddress ADDRESS =
            new InetSocketAddress(System.getProperty("jdapl.test.nio.address", "127.0.0.1"), 0).getAddress();

    private final Route route;
    private final Outcomes outcomes = new Outcomes();
    private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
    private final Counts start;
    private int connections;

    Trial(Route route) {
        this.route = route;
        start = Counts.of(route);
    }

    /** Runs a scenario on the JDK's provider and on one of ours, and fails unless the outcomes are the same. */
    static void compare(Route route, Scenario scenario) {
        Outcomes reference = new Trial(Route.JDK).run(scenario);
        assertFalse(reference.lines().isEmpty(), "the scenario records nothing");
        Trial trial = new Trial(route);
        try {
            trial.run(scenario);
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(e + trial.outcomes.differencesFrom(reference), e);
        }
        String differences = trial.outcomes.differencesFrom(reference);
        assertTrue(differences.isEmpty(), differences + "\n");
        assertEquals(trial.outcomes.lines().size(), reference.lines().size(), "the number of outcomes");
    }

    /** Runs a scenario on a thread of its own, so that it can neither hang the suite nor leave an interrupt behind. */
    @CanIgnoreReturnValue
    Outcomes run(Scenario scenario) {
        try {
            Background.call(() -> {
                        scenario.run(this);
                        return null;
                    })
                    .result(TIMEOUT.multipliedBy(2));
            assertRouteWasTaken();
            return outcomes;
        } finally {
            Background.call(this::closeAll).result();
        }
    }

    Route route() {
        return route;
    }

    SelectorProvider provider() {
        return route.provider();
    }

    /** Records what a call returns or throws, under the line that made it. */
    void see(Callable<?> call) {
        StackWalker.StackFrame caller = StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> !frame.getClassName().equals(Trial.class.getName()))
                        .findFirst())
                .orElseThrow();
        outcomes.add(caller.getFileName() + ":" + caller.getLineNumber() + " " + Outcomes.of(call));
    }

    /** Records whether a call throws, and what. */
    void attempt(Action action) {
        see(() -> done(action));
    }

    /** Starts a call on another thread, and returns once it sleeps. The result is its outcome and interrupt status. */
    Background<String> blocked(Callable<?> call) {
        return Background.asleepIn(() -> await(call));
    }

    static String done(Action action) throws Exception {
        action.run();
        return "done";
    }

    @CanIgnoreReturnValue
    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    SocketChannel channel() throws IOException {
        return own(provider().openSocketChannel());
    }

    ServerSocketChannel unboundListener() throws IOException {
        return own(provider().openServerSocketChannel());
    }

    ServerSocketChannel listener() throws IOException {
        return unboundListener().bind(anyPort());
    }

    static InetSocketAddress anyPort() {
        return new InetSocketAddress(ADDRESS, 0);
    }

    /** Returns an address that refuses connections, and that no one else can take. */
    InetSocketAddress refusingAddress() throws IOException {
        return (InetSocketAddress) own(SocketChannel.open()).bind(anyPort()).getLocalAddress();
    }

    /** Returns the address of a listener whose backlog is full, so that a connect to it stays pending. */
    InetSocketAddress silentAddress() throws IOException {
        ServerSocketChannel listener = own(ServerSocketChannel.open()).bind(anyPort(), 1);
        // Linux queues one more than the backlog.
        own(SocketChannel.open(listener.getLocalAddress()));
        own(SocketChannel.open(listener.getLocalAddress()));
        return (InetSocketAddress) listener.getLocalAddress();
    }

    Selector emptySelector() throws IOException {
        return own(provider().openSelector());
    }

    /** Returns a selector that waits for an idle connection, since it may sleep in another way once one has moved. */
    Selector selector() throws Exception {
        Selector selector = emptySelector();
        nonBlockingPair().server().register(selector, OP_READ, "idle");
        return selector;
    }

    /** Returns a client that has connected, and that waits to be accepted. */
    SocketChannel connect(ServerSocketChannel listener) throws IOException {
        SocketChannel client = channel();
        client.connect(listener.getLocalAddress());
        return client;
    }

    Pair pair() throws Exception {
        try (ServerSocketChannel listener = listener()) {
            return pair(listener);
        }
    }

    Pair pair(ServerSocketChannel listener) throws Exception {
        SocketChannel client = connect(listener);
        return greet(client, listener.accept());
    }

    Pair nonBlockingPair() throws Exception {
        Pair pair = pair();
        pair.client().configureBlocking(false);
        pair.server().configureBlocking(false);
        return pair;
    }

    /** Sends a byte each way, after which a connection that is to move has moved. */
    @CanIgnoreReturnValue
    Pair greet(SocketChannel client, SocketChannel server) throws Exception {
        greet(client, client, own(server), server);
        return new Pair(client, server);
    }

    void greet(Socket client, Socket server) throws Exception {
        greet(
                Channels.newChannel(own(client).getInputStream()),
                Channels.newChannel(client.getOutputStream()),
                Channels.newChannel(own(server).getInputStream()),
                Channels.newChannel(server.getOutputStream()));
    }

    private void greet(
            ReadableByteChannel clientIn,
            WritableByteChannel clientOut,
            ReadableByteChannel serverIn,
            WritableByteChannel serverOut)
            throws Exception {
        Io.write(clientOut, "c");
        assertEquals(Io.read(serverIn, 1), "c");
        Io.write(serverOut, "s");
        assertEquals(Io.read(clientIn, 1), "s");
        connections++;
    }

    /** The fallback would pass every scenario, so the counters must show where the bytes went. */
    private void assertRouteWasTaken() {
        Counts counts = Counts.of(route).since(start);
        long ends = 2L * connections;
        if (route.holds()) {
            assertTrue(
                    counts.moved() >= ends && counts.movedReceived() >= ends && counts.tcpSent() == 0,
                    counts + " for " + ends + " ends that must move: "
                            + route.counters().getReasons() + " "
                            + route.counters().getProblem());
        } else if (route == Route.UNMOVED) {
            assertTrue(counts.moved() == 0 && counts.tcpReceived() >= ends, counts + " for " + ends + " ends");
        }
    }

    private Void closeAll() throws Exception {
        while (!owned.isEmpty()) {
            owned.pop().close();
        }
        return null;
    }

    /** {@link Background#asleepIn} looks for a method of this name. */
    private static String await(Callable<?> call) {
        return Outcomes.ofBlocked(call);
    }
}
