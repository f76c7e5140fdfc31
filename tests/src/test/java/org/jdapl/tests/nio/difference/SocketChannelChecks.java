package org.jdapl.tests.nio.difference;

import static java.net.StandardSocketOptions.IP_MULTICAST_TTL;
import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdapl.tests.support.Groups;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** The states, arguments and options of a socket channel, and the ways in which it connects. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class SocketChannelChecks extends DifferenceCase {
    public void unconnectedChannelRefusesTransfers(Route route) {
        Trial.compare(route, t -> {
            SocketChannel channel = t.channel();
            seeState(t, channel);
            t.see(() -> channel.provider() == t.provider());
            t.see(channel::validOps);
            t.see(channel::getLocalAddress);
            t.see(channel::getRemoteAddress);
            seeTransfers(t, channel);
            t.see(channel::finishConnect);
        });
    }

    public void closedChannelRefusesEverything(Route route) {
        Trial.compare(route, t -> {
            for (SocketChannel channel :
                    List.of(t.channel(), t.pair().client(), t.pair().server())) {
                channel.close();
                t.attempt(channel::close);
                seeState(t, channel);
                seeTransfers(t, channel);
                t.see(channel::finishConnect);
                t.see(channel::getLocalAddress);
                t.see(channel::getRemoteAddress);
                t.see(() -> channel.connect(t.refusingAddress()));
                t.see(() -> channel.bind(null));
                t.see(() -> channel.getOption(TCP_NODELAY));
                t.see(() -> channel.setOption(TCP_NODELAY, true));
                t.see(() -> channel.configureBlocking(false));
                t.see(() -> channel.register(t.emptySelector(), 0));
            }
        });
    }

    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void connectedChannelKnowsItsAddresses(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            Pair pair = t.pair(listener);
            seeState(t, pair.client());
            seeState(t, pair.server());
            t.see(() -> pair.server().provider() == t.provider());
            t.see(() -> pair.client().getRemoteAddress().equals(listener.getLocalAddress()));
            t.see(() -> pair.client().getLocalAddress().equals(pair.server().getRemoteAddress()));
            t.see(() -> pair.server().getLocalAddress().equals(listener.getLocalAddress()));
            t.see(pair.client()::finishConnect);
            t.see(pair.server()::finishConnect);
            t.see(() -> pair.client().connect(listener.getLocalAddress()));
            t.see(() -> pair.client().bind(null));
            seeExchange(t, pair);
        });
    }

    public void badArgumentsAreRefusedAndLoseNothing(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            SocketChannel channel = pair.client();
            Io.write(pair.server(), "abc");
            Io.awaitArrival(channel.socket(), 3);
            ByteBuffer[] two = {Io.room(), Io.room()};
            t.see(() -> channel.read((ByteBuffer) null));
            t.see(() -> channel.write((ByteBuffer) null));
            t.see(() -> channel.read((ByteBuffer[]) null));
            t.see(() -> channel.write(null, 0, 0));
            t.see(() -> channel.read(new ByteBuffer[] {Io.room(), null}));
            t.see(() -> channel.write(new ByteBuffer[] {Io.text("lost"), null}));
            t.see(() -> channel.read(Io.room().asReadOnlyBuffer()));
            t.see(() -> channel.read(ByteBuffer.allocateDirect(1).asReadOnlyBuffer()));
            t.see(() -> channel.read(new ByteBuffer[] {Io.room(), Io.room().asReadOnlyBuffer()}));
            for (int[] range : new int[][] {{-1, 1}, {0, -1}, {0, 3}, {3, 0}, {1, Integer.MAX_VALUE}, {2, 0}}) {
                t.see(() -> channel.read(two, range[0], range[1]));
                t.see(() -> channel.write(two, range[0], range[1]));
            }
            t.see(() -> channel.read(new ByteBuffer[0]));
            t.see(() -> channel.write(new ByteBuffer[0]));
            t.see(channel.socket().getInputStream()::available);
            channel.shutdownOutput();
            t.see(() -> Io.read(pair.server(), 10));
        });
    }

    public void transfersKeepTheMarkLimitAndOrderOfABuffer(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            ByteBuffer source = Io.text("abcdef")
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .position(1)
                    .mark()
                    .limit(4);
            t.see(() -> pair.client().write(source));
            t.see(() -> source + " " + source.order() + " " + source.reset());
            Io.awaitArrival(pair.server().socket(), 3);
            ByteBuffer target = ByteBuffer.allocateDirect(10).position(2).mark().limit(8);
            t.see(() -> pair.server().read(target));
            t.see(() -> target + " " + target.order() + " " + target.reset());
        });
    }

    public void oneReadTakesAllThatHasArrived(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            pair.client().setOption(TCP_NODELAY, true);
            for (String part : List.of("a", "bc", "def", "ghij")) {
                Io.write(pair.client(), part);
            }
            Io.awaitArrival(pair.server().socket(), 10);
            ByteBuffer[] targets = {ByteBuffer.allocate(2), ByteBuffer.allocate(0), ByteBuffer.allocateDirect(3)};
            t.see(() -> pair.server().read(targets));
            t.see(() -> Stream.of(targets).map(Io::textOf).toList());
            t.see(() -> pair.server().read(Io.room()));
        });
    }

    public void thousandsOfBuffersAreGatheredAndScattered(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            byte[] sent = Io.contents(0, 3000);
            byte[] received = new byte[sent.length];
            ByteBuffer[] sources = singleBytes(sent);
            ByteBuffer[] targets = singleBytes(received);
            Io.await("all is written", () -> pair.client().write(sources) > 0 && !sources[2999].hasRemaining());
            Io.await("all is read", () -> pair.server().read(targets) > 0 && !targets[2999].hasRemaining());
            t.see(() -> Arrays.mismatch(sent, received));
        });
    }

    public void writerMayReuseItsBufferAtOnce(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            ByteBuffer source = ByteBuffer.allocateDirect(4);
            for (String word : List.of("one ", "two ", "end.")) {
                t.see(() ->
                        pair.client().write(source.clear().put(Io.text(word)).flip()));
            }
            source.clear().putInt(0);
            t.see(() -> Io.read(pair.server(), 12));
        });
    }

    public void optionsKeepTheirValues(Route route) {
        Trial.compare(route, t -> {
            SocketChannel early = t.channel();
            t.see(() -> early.supportedOptions().stream()
                    .map(SocketOption::name)
                    .sorted()
                    .toList());
            seeOptions(t, early);
            early.setOption(TCP_NODELAY, true).setOption(SO_KEEPALIVE, true).setOption(SO_LINGER, 7);
            ServerSocketChannel listener = t.listener();
            early.connect(listener.getLocalAddress());
            Pair pair = t.greet(early, listener.accept());
            for (SocketChannel channel : List.of(pair.client(), pair.server())) {
                seeOptions(t, channel);
                for (boolean on : new boolean[] {false, true, false}) {
                    t.see(() -> channel.setOption(TCP_NODELAY, on) == channel);
                    t.see(() -> channel.getOption(TCP_NODELAY) + " "
                            + channel.socket().getTcpNoDelay());
                }
                t.see(() -> channel.setOption(SO_SNDBUF, 20_000).getOption(SO_SNDBUF));
                t.see(() -> channel.setOption(SO_RCVBUF, 20_000).getOption(SO_RCVBUF));
                t.see(() -> channel.setOption(SO_LINGER, -5).getOption(SO_LINGER));
                t.see(() -> channel.setOption(SO_SNDBUF, -1));
                t.see(() -> channel.setOption(TCP_NODELAY, null));
                t.see(() -> channel.setOption(null, true));
                t.see(() -> channel.getOption(null));
                t.see(() -> channel.getOption(IP_MULTICAST_TTL));
                t.see(() -> channel.setOption(IP_MULTICAST_TTL, 1));
            }
            seeExchange(t, pair);
        });
    }

    public void boundChannelConnectsFromItsPort(Route route) {
        Trial.compare(route, t -> {
            SocketChannel client = t.channel();
            t.see(() -> client.bind(InetSocketAddress.createUnresolved("unresolved.invalid", 0)));
            t.see(() -> client.bind(t.refusingAddress()));
            t.see(() -> client.bind(Trial.anyPort()) == client);
            t.see(() -> client.bind(Trial.anyPort()));
            SocketAddress local = client.getLocalAddress();
            ServerSocketChannel listener = t.listener();
            t.see(() -> client.connect(listener.getLocalAddress()));
            Pair pair = t.greet(client, listener.accept());
            t.see(() -> pair.server().getRemoteAddress().equals(local));
        });
    }

    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void nonBlockingConnectEndsInASelector(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            Selector selector = t.selector();
            SocketChannel client = t.channel();
            SelectionKey key = client.configureBlocking(false).register(selector, OP_CONNECT);
            t.see(() -> client.connect(listener.getLocalAddress()));
            seeState(t, client);
            t.see(() -> client.connect(listener.getLocalAddress()));
            t.see(() -> client.read(Io.room()));
            key.interestOps(OP_CONNECT | OP_READ | OP_WRITE);
            t.see(() -> Io.select(selector) + " " + key.readyOps());
            t.see(client::finishConnect);
            seeState(t, client);
            Pair pair = t.greet(client, listener.accept());
            t.see(() -> Io.select(selector) + " " + key.readyOps());
            key.interestOps(OP_CONNECT);
            t.see(() -> Io.selectNow(selector));
            key.interestOps(OP_READ);
            Io.write(pair.server(), "a");
            t.see(() -> Io.select(selector) + " " + key.readyOps());
        });
    }

    public void pendingConnectIsFinishedInBlockingMode(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            SocketChannel client = t.channel();
            client.configureBlocking(false);
            t.see(() -> client.connect(listener.getLocalAddress()));
            client.configureBlocking(true);
            t.see(client::finishConnect);
            seeExchange(t, t.greet(client, listener.accept()));
        });
    }

    public void pendingConnectStaysPending(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            SocketChannel client = t.channel();
            SelectionKey key = client.configureBlocking(false).register(selector, OP_CONNECT | OP_READ | OP_WRITE);
            InetSocketAddress silent = t.silentAddress();
            t.see(() -> client.connect(silent));
            t.see(client::finishConnect);
            t.see(selector::selectNow);
            t.see(() -> silent.equals(client.getRemoteAddress()));
            t.see(() -> client.bind(null));
            seeState(t, client);
            seeTransfers(t, client);
            client.close();
            t.see(key::isValid);
            seeState(t, client);
        });
    }

    public void failedConnectClosesTheChannel(Route route) {
        Trial.compare(route, t -> {
            for (SocketAddress address : Arrays.asList(
                    t.refusingAddress(),
                    InetSocketAddress.createUnresolved("unresolved.invalid", 1),
                    UnixDomainSocketAddress.of("none"),
                    null)) {
                SocketChannel client = t.channel();
                t.see(() -> client.connect(address));
                seeState(t, client);
            }
        });
    }

    public void refusalShowsInFinishConnect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            SocketChannel client = t.channel();
            SelectionKey key = client.configureBlocking(false).register(selector, OP_CONNECT);
            t.see(() -> client.connect(t.refusingAddress()));
            t.see(() -> Io.select(selector) + " " + key.readyOps());
            t.see(client::finishConnect);
            seeState(t, client);
            t.see(key::isValid);
            t.see(() -> Io.selectNow(selector) + " " + selector.keys().size());
        });
    }

    public void ipv4ChannelsConnect(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.own(t.provider().openServerSocketChannel(StandardProtocolFamily.INET));
            SocketChannel client = t.own(t.provider().openSocketChannel(StandardProtocolFamily.INET));
            t.see(() -> client.bind(new InetSocketAddress(ipv6Loopback(), 0)));
            client.connect(listener.bind(Trial.anyPort()).getLocalAddress());
            seeExchange(t, t.greet(client, listener.accept()));
            t.see(() -> t.provider().openSocketChannel((ProtocolFamily) null));
            t.see(() -> t.provider().openSocketChannel((ProtocolFamily) () -> "other"));
            t.see(() -> t.provider().openServerSocketChannel(() -> "other"));
        });
    }

    public void ipv6LoopbackConnects(Route route) throws IOException {
        InetAddress loopback = ipv6Loopback();
        if (NetworkInterface.getByInetAddress(loopback) == null) {
            throw new SkipException("the loopback has no IPv6 address");
        }
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.own(t.provider().openServerSocketChannel(StandardProtocolFamily.INET6));
            Pair pair = t.pair(listener.bind(new InetSocketAddress(loopback, 0)));
            t.see(() -> pair.server().socket().getInetAddress().getHostAddress());
            seeExchange(t, pair);
        });
    }

    private static InetAddress ipv6Loopback() throws IOException {
        return InetAddress.getAllByName("::1")[0];
    }

    private static ByteBuffer[] singleBytes(byte[] array) {
        return IntStream.range(0, array.length)
                .mapToObj(i -> ByteBuffer.wrap(array, i, 1))
                .toArray(ByteBuffer[]::new);
    }

    private static void seeState(Trial t, SocketChannel channel) {
        t.see(() ->
                List.of(channel.isOpen(), channel.isBlocking(), channel.isConnected(), channel.isConnectionPending()));
    }

    private static void seeTransfers(Trial t, SocketChannel channel) {
        t.see(() -> channel.read(Io.room()));
        t.see(() -> channel.read(new ByteBuffer[] {Io.room()}));
        t.see(() -> channel.read(ByteBuffer.allocate(0)));
        t.see(() -> channel.write(Io.text("a")));
        t.see(() -> channel.write(new ByteBuffer[] {Io.text("a")}));
        t.see(() -> channel.write(ByteBuffer.allocate(0)));
        t.attempt(channel::shutdownInput);
        t.attempt(channel::shutdownOutput);
    }

    private static void seeOptions(Trial t, SocketChannel channel) {
        for (SocketOption<?> option : List.of(TCP_NODELAY, SO_KEEPALIVE, SO_LINGER, SO_REUSEADDR, IP_TOS)) {
            t.see(() -> option + " " + channel.getOption(option));
        }
    }

    private static void seeExchange(Trial t, Pair pair) throws Exception {
        Io.write(pair.client(), "ping");
        t.see(() -> Io.read(pair.server(), 4));
        Io.write(pair.server(), "pong");
        t.see(() -> Io.read(pair.client(), 4));
    }
}
