package org.jdapl.tests.nio.difference;

import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** The states, options and accepts of a server socket channel. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class ServerChannelChecks extends DifferenceCase {
    public void listenerGoesFromUnboundToClosed(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.unboundListener();
            t.see(() -> listener.provider() == t.provider());
            t.see(listener::validOps);
            t.see(listener::getLocalAddress);
            t.see(listener::accept);
            t.see(() -> listener.bind(InetSocketAddress.createUnresolved("unresolved.invalid", 0)));
            t.see(() -> listener.bind(UnixDomainSocketAddress.of("none")));
            t.see(() -> listener.bind(t.listener().getLocalAddress()));
            t.see(() -> listener.bind(Trial.anyPort(), -1) == listener);
            t.see(() -> listener.bind(Trial.anyPort()));
            t.see(() -> t.pair(listener).server().isConnected());
            t.see(() -> listener.configureBlocking(false).register(t.emptySelector(), OP_READ));
            t.see(listener::accept);
            listener.close();
            t.attempt(listener::close);
            t.see(listener::accept);
            t.see(listener::getLocalAddress);
            t.see(() -> listener.bind(null));
            t.see(() -> listener.getOption(SO_RCVBUF));
        });
    }

    public void acceptedChannelInheritsOptions(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.unboundListener();
            t.see(() -> listener.supportedOptions().stream()
                    .map(SocketOption::name)
                    .sorted()
                    .toList());
            t.see(() -> listener.getOption(SO_REUSEADDR));
            t.see(() -> listener.setOption(SO_RCVBUF, 30_000) == listener);
            t.see(() -> listener.setOption(TCP_NODELAY, true));
            Pair pair = t.pair(listener.bind(Trial.anyPort()));
            t.see(() -> pair.server().getOption(SO_RCVBUF));
        });
    }

    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void selectorReportsEachWaitingConnection(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            ServerSocketChannel listener = t.listener();
            SelectionKey key = listener.configureBlocking(false).register(selector, OP_ACCEPT);
            t.see(selector::selectNow);
            Background<String> select = t.blocked(selector::select);
            SocketChannel client = t.connect(listener);
            t.see(select::result);
            t.see(() -> Io.selectNow(selector) + " " + key.isAcceptable());
            t.see(t.greet(client, listener.accept()).server()::isBlocking);
            t.see(() -> Io.selectNow(selector));
            t.see(listener::accept);
        });
    }

    public void connectionsAreAcceptedInOrderAndNotMixedUp(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            List<SocketChannel> clients = new ArrayList<>();
            List<SocketChannel> servers = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                clients.add(t.connect(listener));
            }
            for (int i = 0; i < 8; i++) {
                servers.add(listener.accept());
            }
            for (int i = 0; i < 8; i++) {
                Io.write(t.greet(clients.get(i), servers.get(i)).client(), "client " + i);
            }
            servers.forEach(server -> t.see(() -> Io.read(server, 8)));
        });
    }

    public void listenerOnTheWildcardAccepts(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.unboundListener().bind(null);
            t.see(() -> listener.socket().getInetAddress().isAnyLocalAddress());
            SocketChannel client = t.channel();
            client.connect(
                    new InetSocketAddress(Trial.ADDRESS, listener.socket().getLocalPort()));
            t.see(t.greet(client, listener.accept()).server().socket()::getLocalAddress);
        });
    }

    public void connectionOutlivesItsListenerWhosePortIsFreeAtOnce(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel first = t.listener();
            SocketAddress address = first.getLocalAddress();
            Pair old = t.pair(first);
            first.close();
            Pair fresh = t.pair(t.unboundListener().bind(address));
            Io.write(old.client(), "old");
            Io.write(fresh.client(), "new");
            t.see(() -> Io.read(old.server(), 3) + Io.read(fresh.server(), 3));
        });
    }

    public void registeredListenerFreesItsPortAtTheNextSelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            ServerSocketChannel listener = t.listener();
            SocketAddress address = listener.getLocalAddress();
            listener.configureBlocking(false).register(selector, OP_ACCEPT);
            t.see(selector::selectNow);
            listener.close();
            t.see(selector::selectNow);
            t.see(() -> t.pair(t.unboundListener().bind(address)).server().isConnected());
        });
    }

    public void closeResetsAConnectionThatWasNotAccepted(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            SocketChannel client = t.connect(listener);
            Background<String> reader = t.blocked(() -> client.read(Io.room()));
            listener.close();
            t.see(reader::result);
        });
    }

    public void connectionThatClosedBeforeItsAcceptEndsCleanly(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            t.connect(listener).close();
            t.see(() -> t.own(listener.accept()).read(Io.room()));
        });
    }
}
