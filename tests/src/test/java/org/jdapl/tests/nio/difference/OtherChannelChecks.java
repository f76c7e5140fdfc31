package org.jdapl.tests.nio.difference;

import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.TreeSet;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** Pipes, datagram channels and Unix-domain channels, in a selector that also has a TCP connection. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class OtherChannelChecks extends DifferenceCase {
    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void pipeWakesASelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pipe pipe = pipe(t);
            SelectionKey key = pipe.source().configureBlocking(false).register(selector, OP_READ);
            t.see(() -> (key.channel() == pipe.source()) + " " + (key.selector() == selector));
            t.see(() -> pipe.source().keyFor(selector) == key);
            t.see(() -> pipe.source().configureBlocking(true));
            Background<String> select = t.blocked(selector::select);
            Io.write(pipe.sink(), "a");
            t.see(select::result);
            t.see(() -> selector.selectedKeys().contains(key) + " " + Io.read(pipe.source(), 1));
            t.see(() -> Io.selectNow(selector));
            pipe.sink().close();
            t.see(() -> Io.select(selector) + " " + pipe.source().read(Io.room()));
        });
    }

    public void closeOfARegisteredPipeReachesItsOtherEnd(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pipe pipe = pipe(t);
            SelectionKey key = pipe.sink().configureBlocking(false).register(selector, OP_WRITE);
            t.see(selector::select);
            pipe.sink().close();
            t.see(key::isValid);
            t.see(() -> selector.selectNow() + " " + selector.keys().size() + " "
                    + pipe.sink().isRegistered());
            t.see(() -> pipe.source().read(Io.room()));
        });
    }

    public void cancelledPipeBlocksAndRegistersAgain(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pipe pipe = pipe(t);
            pipe.source().configureBlocking(false).register(selector, OP_READ).cancel();
            t.see(() -> pipe.source().register(selector, OP_READ));
            t.see(() -> pipe.source().configureBlocking(true).isBlocking());
            t.see(() -> selector.selectNow() + " " + pipe.source().isRegistered());
            pipe.source().configureBlocking(false).register(selector, OP_READ);
            Io.write(pipe.sink(), "a");
            t.see(() -> Io.select(selector));
            selector.close();
            t.see(() -> pipe.source().isRegistered() + " "
                    + pipe.source().configureBlocking(true).isBlocking());
        });
    }

    public void datagramWakesASelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            DatagramChannel receiver = t.own(t.provider().openDatagramChannel()).bind(Trial.anyPort());
            DatagramChannel sender = t.own(t.provider().openDatagramChannel(StandardProtocolFamily.INET));
            SocketAddress address = receiver.getLocalAddress();
            SelectionKey key = receiver.configureBlocking(false).register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            t.see(() -> sender.bind(Trial.anyPort()).send(Io.text("abc"), address));
            t.see(select::result);
            ByteBuffer target = Io.room();
            t.see(() -> receiver.receive(target).equals(sender.getLocalAddress()) + " " + Io.textOf(target));
            key.interestOps(OP_READ | OP_WRITE);
            t.see(() -> Io.select(selector) + " " + key.readyOps());
            receiver.close();
            t.see(selector::selectNow);
            t.attempt(() -> t.own(t.provider().openDatagramChannel()).bind(address));
        });
    }

    public void datagramChannelThatClosesDuringASelectFreesItsPortAtTheNextDatagram(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            DatagramChannel receiver = t.own(t.provider().openDatagramChannel()).bind(Trial.anyPort());
            SocketAddress address = receiver.getLocalAddress();
            receiver.configureBlocking(false).register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            receiver.close();
            t.own(t.provider().openDatagramChannel()).send(Io.text("a"), address);
            t.see(select::result);
            t.attempt(() -> t.own(t.provider().openDatagramChannel()).bind(address));
        });
    }

    /** To keep its port, the JDK gives the channel a new socket, and finds its keys to tell their selectors. */
    public void datagramChannelKeepsItsKeyOverADisconnect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            DatagramChannel receiver = t.own(t.provider().openDatagramChannel()).bind(Trial.anyPort());
            DatagramChannel sender = t.own(t.provider().openDatagramChannel()).bind(Trial.anyPort());
            receiver.configureBlocking(false).register(selector, OP_READ);
            t.see(selector::selectNow);
            t.attempt(() -> receiver.connect(sender.getLocalAddress()).disconnect());
            sender.send(Io.text("a"), receiver.getLocalAddress());
            t.see(() -> Io.select(selector));
        });
    }

    public void unixChannelClosesInBlockingModeWithACancelledKey(Route route) {
        Trial.compare(route, t -> {
            SocketAddress address =
                    UnixDomainSocketAddress.of(t.own(new Scratch()).directory().resolve("socket"));
            t.own(t.provider().openServerSocketChannel(StandardProtocolFamily.UNIX))
                    .bind(address);
            SocketChannel client = t.own(t.provider().openSocketChannel(StandardProtocolFamily.UNIX));
            client.connect(address);
            client.configureBlocking(false).register(t.selector(), OP_READ).cancel();
            t.attempt(client.configureBlocking(true)::close);
        });
    }

    public void unixChannelsConnectAndSelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            SocketAddress address =
                    UnixDomainSocketAddress.of(t.own(new Scratch()).directory().resolve("socket"));
            ServerSocketChannel listener = t.own(t.provider().openServerSocketChannel(StandardProtocolFamily.UNIX));
            t.see(() -> t.own(t.provider().openSocketChannel(StandardProtocolFamily.UNIX))
                    .connect(address));
            listener.bind(address).configureBlocking(false).register(selector, OP_ACCEPT);
            SocketChannel client = t.own(t.provider().openSocketChannel(StandardProtocolFamily.UNIX));
            t.see(() -> client.connect(address));
            t.see(() -> Io.select(selector));
            SocketChannel server = t.own(listener.accept());
            t.see(() -> client.getRemoteAddress().equals(address) + " " + server.getRemoteAddress());
            t.see(() -> server.supportedOptions().stream()
                    .map(SocketOption::name)
                    .sorted()
                    .toList());
            t.see(() -> server.getOption(TCP_NODELAY));
            t.see(() -> server.setOption(TCP_NODELAY, true));
            t.see(client::socket);
            t.see(listener::socket);
            SelectionKey key = server.configureBlocking(false).register(selector, OP_READ);
            Background<String> select = t.blocked(() -> Io.select(selector));
            client.shutdownOutput();
            t.see(select::result);
            t.see(() -> key.readyOps() + " " + server.read(Io.room()));
            server.close();
            t.see(selector::selectNow);
            t.see(() -> client.read(Io.room()));
        });
    }

    public void readyConnectionDoesNotStarveTheOthers(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.emptySelector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_WRITE, "connection");
            Pipe pipe = pipe(t);
            pipe.source().configureBlocking(false).register(selector, OP_READ, "pipe");
            ServerSocketChannel listener = t.listener();
            listener.configureBlocking(false).register(selector, OP_ACCEPT, "listener");
            t.see(() -> Io.select(selector));
            Io.write(pipe.sink(), "a");
            t.own(SocketChannel.open(listener.getLocalAddress()));
            Io.await("all are selected", () -> Io.select(selector) == 3);
            t.see(() -> selector.selectedKeys().stream()
                    .map(SelectionKey::attachment)
                    .sorted()
                    .toList());
        });
    }

    /** A program may take one empty selectNow to mean that nothing is left to do. */
    public void selectNowSeesAPipeThatIsReady(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_WRITE);
            Pipe pipe = pipe(t);
            pipe.source().configureBlocking(false).register(selector, OP_READ);
            Set<Integer> counts = new TreeSet<>();
            for (int i = 0; i < 2000; i++) {
                Io.selectNow(selector);
                pipe.sink().write(Io.text("a"));
                counts.add(Io.selectNow(selector));
                pipe.source().read(Io.room());
            }
            t.see(() -> counts);
        });
    }

    public void noChannelIsInherited(Route route) {
        Trial.compare(route, t -> {
            t.see(t.provider()::inheritedChannel);
        });
    }

    private static Pipe pipe(Trial t) throws IOException {
        Pipe pipe = t.provider().openPipe();
        t.own(pipe.source());
        t.own(pipe.sink());
        return pipe;
    }
}
