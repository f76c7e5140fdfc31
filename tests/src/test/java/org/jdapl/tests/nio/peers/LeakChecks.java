package org.jdapl.tests.nio.peers;

import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Proc;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Connections, listeners, selectors and the JDK's own channels leave no descriptor, mapping, thread or object behind. */
public final class LeakChecks extends PeersCase {
    private static final int CONNECTIONS = 10_000;
    private static final int BATCH = 250;
    private static final int JDK_CHANNELS = 2000;
    private static final int LENGTH = 100;

    /** A hundred bytes for each connection would pass this. */
    private static final int HEAP_SLACK = 1 << 20;

    /** By default mcm remembers the requests of the last minute, and those alone can take more than the slack. */
    private static final String SHORT_TIME_WAIT = "dapl.ucm.wait.time=2000";

    /** The kinds of channel that the provider leaves to the JDK. */
    public enum JdkChannel {
        PIPE,
        DATAGRAM,
        UNIX;

        SelectableChannel open() throws IOException {
            return switch (this) {
                case PIPE -> {
                    // With its other end closed, the source is always ready, so it is closed amid a busy select.
                    Pipe pipe = Pipe.open();
                    pipe.sink().close();
                    yield pipe.source();
                }
                case DATAGRAM -> DatagramChannel.open();
                case UNIX -> ServerSocketChannel.open(StandardProtocolFamily.UNIX);
            };
        }
    }

    @Test
    public void movedConnectionsLeaveNothing() throws IOException {
        JdaplProgram client = start(FORCED);
        JdaplProgram server = start(FORCED, SHORT_TIME_WAIT);
        InetSocketAddress listener = server.listen(LOOPBACK);
        assertFlat(CONNECTIONS / BATCH, () -> churn(client, server, listener), client, server);
        for (JdaplProgram program : List.of(client, server)) {
            Counts counts = program.counts();
            assertEquals(counts.moved(), CONNECTIONS + BATCH, counts.toString());
            assertEquals(counts.movedBytes(), 2L * LENGTH * (CONNECTIONS + BATCH));
        }
    }

    @Test
    public void connectionsThatCloseDuringTheirMoveLeaveNothing() throws IOException {
        JdaplProgram client = start(EAGER);
        JdaplProgram server = start(EAGER, SHORT_TIME_WAIT);
        InetSocketAddress listener = server.listen(LOOPBACK);
        Connection.open(client, server, listener).awaitMove();
        assertFlat(8, () -> churn(client, server, listener), client, server);
    }

    @Test(dataProvider = "roles")
    public void connectionsWithAPlainPeerLeaveNothing(Role role) throws IOException {
        JdaplProgram program = start(EAGER);
        movedWithin(program, program.listen(LOOPBACK));
        Program client = role == Role.CLIENT ? program : plain();
        Program server = role == Role.CLIENT ? plain() : program;
        InetSocketAddress listener = server.listen(LOOPBACK);
        assertFlat(8, () -> churn(client, server, listener), program);
    }

    @Test
    public void listenersAndSelectorsLeaveNothing() throws IOException {
        int rounds = 10;
        int listeners = 20;
        JdaplProgram program = start(FORCED);
        assertFlat(
                rounds,
                () -> program.run(sockets -> {
                    for (int i = 0; i < listeners; i++) {
                        useAListenerAndASelector();
                    }
                }),
                program);
        assertEquals(program.counts().movedReceived(), (rounds + 1L) * listeners);
    }

    /** A selector waits in another way once it has a moved channel. */
    @DataProvider
    public static Object[] besideAMovedChannelOrNot() {
        return new Object[] {false, true};
    }

    @Test(dataProvider = "besideAMovedChannelOrNot")
    public void jdkChannelsThatCloseDuringASelectLeaveNoDescriptor(boolean besideMoved) throws IOException {
        JdaplProgram program = start(EAGER);
        movedWithin(program, program.listen(LOOPBACK)).server().run(stream -> {
            try (Selector selector = Selector.open()) {
                if (besideMoved) {
                    stream.channel().configureBlocking(false).register(selector, SelectionKey.OP_READ);
                }
                AtomicBoolean stop = new AtomicBoolean();
                Background<Void> selecting = Background.call(() -> {
                    while (!stop.get()) {
                        selector.select(key -> {}, 1);
                    }
                    return null;
                });
                for (JdkChannel kind : JdkChannel.values()) {
                    assertClosesLeaveNoDescriptor(selector, kind);
                }
                stop.set(true);
                selecting.result();
            }
        });
    }

    private static void assertClosesLeaveNoDescriptor(Selector selector, JdkChannel kind) throws IOException {
        int keys = selector.keys().size();
        registerAndClose(selector, kind);
        until("the first key is gone", () -> selector.keys().size() == keys);
        int before = Proc.descriptors().size();
        // While a channel is reachable, no cleaner closes its descriptor.
        List<SelectableChannel> closed = new ArrayList<>();
        for (int i = 0; i < JDK_CHANNELS; i++) {
            closed.add(registerAndClose(selector, kind));
        }
        until(
                () -> kind + " has left no descriptor, but there are "
                        + (Proc.descriptors().size() - before),
                () -> Proc.descriptors().size() <= before);
        until("no key is left", () -> closed.stream().noneMatch(SelectableChannel::isRegistered));
    }

    private static SelectableChannel registerAndClose(Selector selector, JdkChannel kind) throws IOException {
        try (SelectableChannel channel = kind.open()) {
            channel.configureBlocking(false).register(selector, channel.validOps());
            selector.wakeup();
            return channel;
        }
    }

    private static void useAListenerAndASelector() throws IOException {
        try (Selector selector = Selector.open();
                ServerSocketChannel listener =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                SocketChannel client = SocketChannel.open(listener.getLocalAddress());
                SocketChannel server = listener.accept()) {
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            server.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            new PatternStream(client).send(1);
            assertEquals(selector.select(), 1);
            new PatternStream(server).expect(1);
        }
    }

    /** Makes a batch of short connections. By turns the client closes first, the server does, or the client resets. */
    private static void churn(Program client, Program server, InetSocketAddress listener) {
        Background<Void> serving = Background.run(() -> server.run(sockets -> {
            for (int i = 0; i < BATCH; i++) {
                try (SocketChannel channel =
                        sockets.listener(listener.getPort()).accept()) {
                    PatternStream stream = new PatternStream(channel);
                    stream.expect(LENGTH);
                    stream.send(LENGTH);
                    if (i % 3 == 0) {
                        stream.expectEnd();
                    } else if (i % 3 == 2) {
                        stream.expectReset();
                    }
                }
            }
        }));
        client.run(sockets -> {
            for (int i = 0; i < BATCH; i++) {
                try (SocketChannel channel = SocketChannel.open(listener)) {
                    PatternStream stream = new PatternStream(channel);
                    stream.send(LENGTH);
                    stream.expect(LENGTH);
                    if (i % 3 == 1) {
                        stream.expectEnd();
                    } else if (i % 3 == 2) {
                        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
                    }
                }
            }
        });
        serving.result();
    }

    /** Runs some work once to warm up, and then many times. */
    private static void assertFlat(int rounds, Runnable work, JdaplProgram... programs) {
        work.run();
        List<Holdings> before = Stream.of(programs).map(LeakChecks::holdingsOf).toList();
        for (int i = 0; i < rounds; i++) {
            work.run();
        }
        for (int i = 0; i < programs.length; i++) {
            JdaplProgram program = programs[i];
            Holdings first = before.get(i);
            // The provider ends its connections in the background.
            until(() -> holdingsOf(program) + " is back at " + first, () -> {
                Holdings now = holdingsOf(program);
                return now.descriptors() <= first.descriptors()
                        && now.sharedMappings() <= first.sharedMappings()
                        && now.threads() <= first.threads()
                        && now.heap() <= first.heap() + HEAP_SLACK;
            });
        }
    }

    private static Holdings holdingsOf(JdaplProgram program) {
        return program.ask(sockets -> Holdings.now());
    }
}
