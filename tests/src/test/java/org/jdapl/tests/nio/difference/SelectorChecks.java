package org.jdapl.tests.nio.difference;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertNotEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** When a select returns, and what it does to the sets of keys. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class SelectorChecks extends DifferenceCase {
    private static final long SHORT_MILLIS = 150;

    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void wakeupEndsOneSelect(Route route) {
        Trial.compare(route, t -> {
            for (Selector selector : List.of(t.emptySelector(), t.selector())) {
                t.see(() -> selector.wakeup() == selector);
                selector.wakeup();
                t.see(selector::select);
                Background<String> select = t.blocked(selector::select);
                selector.wakeup();
                t.see(select::result);
                selector.wakeup();
                t.see(selector::selectNow);
                t.see(() -> lastsItsTimeout(selector));
            }
        });
    }

    public void selectThatFindsAKeyUsesUpTheWakeup(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            SelectionKey key = t.nonBlockingPair().client().register(selector, OP_WRITE);
            selector.wakeup();
            t.see(selector::select);
            key.interestOps(0);
            t.see(() -> lastsItsTimeout(selector));
        });
    }

    public void noWakeupIsLost(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            AtomicInteger asked = new AtomicInteger();
            AtomicInteger seen = new AtomicInteger();
            int rounds = 2000;
            Background<Integer> loop = Background.call(() -> {
                while (seen.get() < rounds) {
                    selector.select();
                    seen.set(asked.get());
                }
                return seen.get();
            });
            while (asked.get() < rounds) {
                asked.incrementAndGet();
                selector.wakeup();
                until("the select returns", () -> seen.get() == asked.get());
            }
            t.see(loop::result);
        });
    }

    public void interruptEndsASelectAndClosesNothing(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            select.interrupt();
            t.see(select::result);
            Io.write(pair.server(), "a");
            Io.awaitArrival(pair.client().socket(), 1);
            Thread.currentThread().interrupt();
            t.see(selector::select);
            t.see(() -> pair.client().read(Io.room()));
            t.see(selector::select);
            t.see(selector::selectNow);
            t.see(Thread::interrupted);
            t.see(() -> selector.isOpen() + " " + pair.client().isOpen());
        });
    }

    public void closeEndsASelectAndLeavesChannelsOpen(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            selector.close();
            t.see(select::result);
            t.see(() -> List.of(selector.isOpen(), key.isValid(), pair.client().isRegistered()));
            t.attempt(selector::close);
            t.attempt(selector::wakeup);
            t.attempt(key::cancel);
            t.see(selector::keys);
            t.see(selector::selectedKeys);
            t.see(selector::select);
            t.see(selector::selectNow);
            t.see(() -> selector.select(ready -> {}, 1));
            t.see(() -> pair.client().register(selector, OP_READ));
            pair.client().configureBlocking(true);
            Background<String> reader = t.blocked(() -> Io.read(pair.client(), 1));
            Io.write(pair.server(), "a");
            t.see(reader::result);
        });
    }

    public void badArgumentsAreRefused(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.emptySelector();
            t.see(() -> selector.provider() == t.provider());
            t.see(() -> selector.select(-1));
            t.see(() -> selector.select(key -> {}, -1));
            t.see(() -> selector.select(null));
            t.see(() -> selector.selectNow(null));
        });
    }

    public void longestTimeoutDoesNotOverflow(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Background<String> select = t.blocked(() -> selector.select(Long.MAX_VALUE));
            selector.wakeup();
            t.see(select::result);
        });
    }

    /** Netty replaces a selector whose selects end early. */
    public void trafficOfNoInterestDoesNotEndASelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            Pair ignored = t.nonBlockingPair();
            pair.client().register(selector, OP_READ);
            ignored.client().register(selector, 0);
            long written = Io.fill(pair.client());
            Background<String> select = t.blocked(
                    () -> selector.select() + " " + selector.selectedKeys().size());
            Io.skip(pair.server(), written);
            Io.write(pair.client(), "a");
            Io.read(pair.server(), 1);
            Io.write(ignored.server(), "b");
            ignored.server().close();
            t.see(() -> lastsItsTimeout(t.emptySelector()));
            t.see(select::isDone);
            Io.write(pair.server(), "c");
            t.see(select::result);
        });
    }

    public void moveOfAConnectionDoesNotEndASelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.emptySelector();
            ServerSocketChannel listener = t.listener();
            SocketChannel client = t.connect(listener);
            client.configureBlocking(false).register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            SocketChannel server = t.own(listener.accept());
            Io.write(client, "a");
            t.see(() -> Io.read(server, 1));
            t.see(() -> lastsItsTimeout(t.emptySelector()));
            t.see(select::isDone);
            Io.write(server, "b");
            t.see(select::result);
            t.see(() -> Io.read(client, 1));
            t.greet(client, server);
        });
    }

    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void readinessIsLevelTriggered(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_READ);
            t.see(selector::selectNow);
            Background<String> select = t.blocked(selector::select);
            Io.write(pair.server(), "ab");
            t.see(select::result);
            for (int i = 0; i < 2; i++) {
                t.see(() -> Io.select(selector) + " " + key.readyOps());
                t.see(() -> Io.selectNow(selector));
                t.see(() -> Io.read(pair.client(), 1));
            }
            t.see(() -> Io.selectNow(selector));
            t.see(() -> lastsItsTimeout(selector));
        });
    }

    public void fullChannelIsWritableOnlyAfterItsPeerReads(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_WRITE);
            long written = 0;
            // TCP finds more room a few times. Each time, a write must take something.
            while (selector.select(ready -> {}, SHORT_MILLIS) > 0) {
                long more = Io.fill(pair.client());
                assertNotEquals(more, 0L, "the bytes that a writable channel took");
                written += more;
            }
            Background<String> select = t.blocked(selector::select);
            Io.skip(pair.server(), written);
            t.see(select::result);
            t.see(key::readyOps);
            t.see(() -> pair.client().write(Io.text("a")));
        });
    }

    public void selectCountsOnlyKeysWhoseReadySetGrew(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_READ | OP_WRITE);
            Callable<String> select = () -> selector.selectNow() + " " + key.readyOps() + " "
                    + selector.selectedKeys().size();
            t.see(select);
            t.see(select);
            t.see(selector::select);
            Io.write(pair.server(), "a");
            Io.awaitArrival(pair.client().socket(), 1);
            t.see(select);
            Io.read(pair.client(), 1);
            t.see(select);
            key.interestOps(0);
            t.see(select);
            selector.selectedKeys().clear();
            t.see(select);
            key.interestOps(OP_READ | OP_WRITE);
            t.see(select);
        });
    }

    public void keySetsAllowOnlyRemovalOfSelectedKeys(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.emptySelector();
            Pair pair = t.nonBlockingPair();
            Set<SelectionKey> keys = selector.keys();
            Set<SelectionKey> selected = selector.selectedKeys();
            SelectionKey first = pair.client().register(selector, OP_WRITE);
            SelectionKey second = pair.server().register(selector, OP_WRITE);
            t.see(() -> keys.equals(Set.of(first, second)));
            t.see(() -> keys.remove(first));
            t.attempt(keys::clear);
            t.see(() -> selected.add(first));
            t.see(() -> selected.addAll(keys));
            t.see(selector::select);
            t.see(() -> selected == selector.selectedKeys());
            t.see(() -> selected.equals(keys) + " " + (selected.hashCode() == keys.hashCode()));
            t.see(() -> selected.contains(null) + " " + selected.toArray().length);
            t.see(() -> selected.remove(first) + " " + selected.remove(first) + " " + selected.contains(second));
            t.see(selector::selectNow);
            Iterator<SelectionKey> iterator = selected.iterator();
            t.attempt(iterator::remove);
            while (iterator.hasNext()) {
                t.see(() -> iterator.next().isWritable());
                t.attempt(iterator::remove);
                t.attempt(iterator::remove);
            }
            t.see(iterator::next);
            t.see(selected::isEmpty);
            t.see(selector::selectNow);
            t.see(() -> selected.retainAll(Set.of(first)) + " " + selected.size());
            t.see(() -> selected.removeIf(key -> key == first) + " " + selected.size());
        });
    }

    public void selectDropsAChannelThatAnotherThreadHasClosedAtItsNextEvent(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.emptySelector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_READ);
            Background<String> loop = t.blocked(() -> {
                while (!selector.keys().isEmpty()) {
                    selector.select();
                }
                return "ended";
            });
            pair.client().close();
            pair.server().close();
            t.see(loop::result);
        });
    }

    public void channelsMayCloseWhileTheSelectedKeysAreVisited(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.emptySelector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_WRITE);
            pair.server().register(selector, OP_WRITE);
            t.see(selector::select);
            for (SelectionKey key : selector.selectedKeys()) {
                t.see(key::isValid);
                pair.client().close();
                pair.server().close();
            }
            t.see(() -> selector.selectedKeys().size() + " " + selector.keys().size());
            t.see(() -> selector.selectNow() + " " + selector.selectedKeys().size() + " "
                    + selector.keys().size());
        });
    }

    public void actionSeesReadyKeysAndLeavesTheSetAlone(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_READ | OP_WRITE);
            Consumer<SelectionKey> action = ready -> t.see(() -> (ready == key) + " " + ready.readyOps());
            t.see(() -> selector.select(action) + " " + selector.selectedKeys().size());
            t.see(selector::select);
            Io.write(pair.server(), "a");
            Io.awaitArrival(pair.client().socket(), 1);
            key.interestOps(OP_READ);
            t.see(() ->
                    selector.selectNow(action) + " " + selector.selectedKeys().size());
            Io.read(pair.client(), 1);
            t.see(() -> selector.select(action, 1));
            Background<String> select = t.blocked(() -> selector.select(action));
            Io.write(pair.server(), "b");
            t.see(select::result);
        });
    }

    public void actionMayThrowCancelAndClose(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_WRITE);
            t.see(() -> selector.select(key -> {
                throw new ArithmeticException();
            }));
            t.see(() -> selector.select(key -> t.see(selector::selectNow)));
            t.see(() -> selector.select(
                    key -> t.see(() -> Thread.holdsLock(selector) + " " + Thread.holdsLock(selector.selectedKeys()))));
            t.see(() -> selector.select(SelectionKey::cancel));
            t.see(() -> selector.selectNow() + " " + selector.keys().size());
            pair.client().register(selector, OP_WRITE);
            t.see(() -> selector.select(key -> t.attempt(selector::close)));
            t.see(pair.client()::isRegistered);
        });
    }

    public void registrationDoesNotWaitForASelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            Background<String> select = t.blocked(() -> selector.select() >= 0);
            SelectionKey key = pair.client().register(selector, 0);
            t.see(() -> key.interestOps(OP_WRITE).interestOps() + " "
                    + selector.keys().size());
            selector.wakeup();
            t.see(select::result);
            t.see(() -> Io.select(selector) + " " + key.readyOps());
        });
    }

    public void closeOfAChannelDoesNotWaitForASelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            pair.client().close();
            t.see(() -> Io.readSome(pair.server()));
            selector.wakeup();
            t.see(select::result);
            t.see(() -> selector.selectNow() + " " + selector.keys().size());
        });
    }

    public void shutdownInputWakesASelect(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(selector, OP_READ);
            Background<String> select = t.blocked(selector::select);
            pair.client().shutdownInput();
            t.see(select::result);
            t.see(key::readyOps);
        });
    }

    public void channelInTwoSelectorsWakesBoth(Route route) {
        Trial.compare(route, t -> {
            Selector first = t.selector();
            Selector second = t.selector();
            Pair pair = t.nonBlockingPair();
            SelectionKey key = pair.client().register(first, OP_READ);
            pair.client().register(second, OP_READ);
            for (int round = 0; round < 3; round++) {
                Background<String> one = t.blocked(() -> Io.select(first));
                Background<String> other = t.blocked(() -> Io.select(second));
                Io.write(pair.server(), "a");
                t.see(() -> one.result() + " " + other.result() + " " + Io.read(pair.client(), 1));
            }
            Background<String> select = t.blocked(() -> Io.select(second));
            key.cancel();
            t.see(() -> Io.selectNow(first));
            first.close();
            Io.write(pair.server(), "b");
            t.see(select::result);
        });
    }

    public void readerAndWriterUseSelectorsOfTheirOwn(Route route) {
        Trial.compare(route, t -> {
            Selector reading = t.selector();
            Selector writing = t.selector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(reading, OP_READ);
            pair.client().register(writing, OP_WRITE);
            Background<String> reader = t.blocked(() -> Io.select(reading));
            Background<Integer> writer = Background.call(() -> {
                ByteBuffer source = Io.tooMuch();
                while (source.hasRemaining()) {
                    Io.select(writing);
                    pair.client().write(source);
                }
                return source.position();
            });
            Io.skip(pair.server(), Io.TOO_MUCH);
            t.see(writer::result);
            t.see(reader::isDone);
            Io.write(pair.server(), "a");
            t.see(reader::result);
        });
    }

    public void onlyTheReadyAmongManyAreSelected(Route route) {
        Trial.compare(route, t -> {
            Selector selector = t.emptySelector();
            ServerSocketChannel listener = t.listener();
            List<Pair> pairs = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                pairs.add(t.pair(listener));
                pairs.get(i).server().configureBlocking(false).register(selector, OP_READ, i);
            }
            t.see(() -> lastsItsTimeout(selector));
            for (int i = 0; i < pairs.size(); i += 7) {
                Io.write(pairs.get(i).client(), "a");
                Io.awaitArrival(pairs.get(i).server().socket(), 1);
            }
            t.see(selector::select);
            t.see(() -> selector.selectedKeys().stream()
                    .map(SelectionKey::attachment)
                    .sorted()
                    .toList());
        });
    }

    /** Only a lower bound is checked, so a slow machine cannot fail it. The JDK rounds to milliseconds. */
    private static boolean lastsItsTimeout(Selector selector) throws IOException {
        long start = System.nanoTime();
        return selector.select(SHORT_MILLIS) == 0 && System.nanoTime() - start >= (SHORT_MILLIS - 1) * 1_000_000;
    }
}
