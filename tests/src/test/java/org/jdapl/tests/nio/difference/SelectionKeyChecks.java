package org.jdapl.tests.nio.difference;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.Callable;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** Registering, changing and cancelling keys. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class SelectionKeyChecks extends DifferenceCase {
    public void registeringAgainChangesTheSameKey(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            SocketChannel channel = t.pair().client();
            t.see(() -> channel.register(selector, OP_READ));
            channel.configureBlocking(false);
            t.see(() -> channel.register(selector, OP_ACCEPT));
            t.see(() -> channel.register(null, OP_READ));
            t.see(() -> channel.keyFor(selector));
            SelectionKey key = channel.register(selector, OP_READ, "first");
            t.see(() -> List.of(key.channel() == channel, key.selector() == selector, channel.keyFor(selector) == key));
            t.see(() -> key.readyOps() + " " + key.attachment());
            t.see(() -> channel.register(selector, OP_WRITE) == key);
            t.see(() -> key.interestOps() + " " + key.attachment());
            t.see(() -> Io.select(selector) + " " + key.readyOps());
        });
    }

    public void interestTakesEffectAtTheNextSelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, 0);
            Io.write(pair.server(), "a");
            Io.awaitArrival(pair.client().socket(), 1);
            Callable<String> select = () -> Io.selectNow(selector) + " " + key.readyOps();
            t.see(select);
            t.see(() -> key.interestOpsOr(OP_READ));
            t.see(select);
            t.see(() -> key.interestOpsOr(OP_WRITE));
            t.see(select);
            t.see(() -> key.interestOpsAnd(~OP_READ));
            t.see(select);
            t.see(() -> key.interestOps(OP_ACCEPT));
            t.see(() -> key.interestOpsOr(OP_ACCEPT));
            t.see(key::interestOps);
            t.see(() -> key.interestOps(0) == key);
            t.see(select);
        });
    }

    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void cancelledKeyStaysUntilTheNextSelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SocketChannel channel = pair.client();
            SelectionKey key = channel.register(selector, OP_WRITE, "kept");
            t.see(selector::select);
            key.cancel();
            key.cancel();
            Callable<List<Boolean>> places = () -> List.of(
                    selector.keys().contains(key),
                    selector.selectedKeys().contains(key),
                    channel.keyFor(selector) == key,
                    channel.isRegistered());
            t.see(places);
            t.see(() -> key.isValid() + " " + key.attachment());
            t.see(key::interestOps);
            t.see(key::readyOps);
            t.see(() -> key.interestOps(0));
            t.see(() -> key.interestOpsOr(0));
            t.see(() -> key.interestOpsAnd(0));
            t.see(() -> channel.register(selector, OP_READ));
            t.see(selector::selectNow);
            t.see(places);
            SelectionKey again = channel.register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            Io.write(pair.server(), "a");
            t.see(select::result);
            t.see(() -> (again == key) + " " + again.readyOps());
        });
    }

    public void cancelAllowsBlockingModeAtOnce(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SocketChannel channel = pair.client();
            SelectionKey key = channel.register(selector, OP_READ);
            t.see(selector::selectNow);
            t.see(() -> channel.configureBlocking(true));
            key.cancel();
            t.see(() -> channel.configureBlocking(true).isBlocking());
            Background<String> reader = t.blocked(() -> Io.read(channel, 1));
            Io.write(pair.server(), "a");
            t.see(reader::result);
            reader = t.blocked(() -> Io.read(channel, 1));
            t.see(selector::selectNow);
            Io.write(pair.server(), "b");
            t.see(reader::result);
            channel.configureBlocking(false).register(selector, OP_READ);
            Io.write(pair.server(), "c");
            t.see(() -> Io.select(selector));
        });
    }

    public void cancelledListenerAcceptsInBlockingMode(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            listener.configureBlocking(false).register(t.selector(), OP_ACCEPT).cancel();
            listener.configureBlocking(true);
            t.see(() -> t.pair(listener).server().isConnected());
        });
    }

    public void keyMovesToAnotherSelectorWithDataWaiting(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.nonBlockingPair();
            Io.write(pair.server(), "abc");
            for (int i = 0; i < 3; i++) {
                try (Selector selector = t.emptySelector()) {
                    pair.client().register(selector, OP_READ);
                    t.see(() -> Io.select(selector) + " " + Io.read(pair.client(), 1));
                }
            }
        });
    }

    public void cancelDuringASelectHidesTheKey(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            key.cancel();
            Io.write(pair.server(), "a");
            selector.wakeup();
            t.see(select::result);
            t.see(() -> selector.selectNow() + " " + selector.selectedKeys().size() + " "
                    + selector.keys().size());
            t.see(() -> Io.read(pair.client(), 1));
        });
    }

    public void keyOfAnUnconnectedChannelWorksOnceItConnects(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            SocketChannel client = t.channel();
            SelectionKey key = client.configureBlocking(false).register(selector, 0);
            t.see(selector::selectNow);
            ServerSocketChannel listener = t.listener();
            client.connect(listener.getLocalAddress());
            Io.await("it connects", client::finishConnect);
            Pair pair = t.greet(client, listener.accept());
            key.interestOps(OP_READ);
            Io.write(pair.server(), "a");
            t.see(() -> Io.select(selector) + " " + key.readyOps());
        });
    }
}
