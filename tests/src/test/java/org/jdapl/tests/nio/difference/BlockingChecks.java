package org.jdapl.tests.nio.difference;

import static java.net.StandardSocketOptions.TCP_NODELAY;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** What ends a blocking call on a channel: its peer, an interrupt, or another thread. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class BlockingChecks extends DifferenceCase {
    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void blockedReadReturnsWhatComes(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            Io.write(pair.server(), "a");
            t.see(reader::result);
            reader = t.blocked(() -> pair.client().read(new ByteBuffer[] {ByteBuffer.allocate(0), Io.room()}));
            Io.write(pair.server(), "b");
            t.see(reader::result);
            reader = t.blocked(() -> pair.client().read(Io.room()));
            pair.server().shutdownOutput();
            t.see(reader::result);
        });
    }

    public void blockedReaderAndBlockedWriterDoNotHoldEachOtherUp(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            Background<String> writer = t.blocked(() -> pair.client().write(Io.tooMuch()));
            t.see(() -> pair.client().isConnected() + " " + pair.client().getOption(TCP_NODELAY));
            t.see(() -> pair.client().socket().getInputStream().available());
            Io.write(pair.server(), "a");
            t.see(reader::result);
            t.see(writer::isDone);
            reader = t.blocked(() -> pair.client().read(Io.room()));
            Io.skip(pair.server(), Io.TOO_MUCH);
            t.see(writer::result);
            t.see(reader::isDone);
            Io.write(pair.server(), "b");
            t.see(reader::result);
        });
    }

    /** The provider lends selectors to 256 blocked threads, and later ones have to share. */
    public void readerAndWriterBlockBesideHundredsOfOthers(Route route) {
        Trial.compare(route == Route.MOVED ? Route.SMALL_RING : route, t -> {
            ServerSocketChannel listener = t.listener();
            List<Pair> pairs = new ArrayList<>();
            List<Background<String>> readers = new ArrayList<>();
            for (int i = 0; i < 270; i++) {
                Pair pair = t.pair(listener);
                pairs.add(pair);
                readers.add(t.blocked(() -> pair.client().read(Io.room())));
            }
            Pair last = pairs.get(pairs.size() - 1);
            Background<String> writer = t.blocked(() -> last.client().write(Io.tooMuch()));
            Io.skip(last.server(), Io.TOO_MUCH);
            t.see(writer::result);
            for (Pair pair : pairs) {
                Io.write(pair.server(), "a");
            }
            readers.forEach(reader -> t.see(reader::result));
        });
    }

    public void bothEndsWriteAndReadAtOnce(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            List<Background<?>> tasks = new ArrayList<>();
            for (SocketChannel channel : List.of(pair.client(), pair.server())) {
                tasks.add(Background.call(() -> channel.write(new ByteBuffer[] {Io.text("a"), Io.tooMuch()})));
                tasks.add(Background.call(() -> Trial.done(() -> Io.skip(channel, 1 + Io.TOO_MUCH))));
            }
            tasks.forEach(task -> t.see(task::result));
        });
    }

    public void concurrentWritesDoNotInterleave(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            int length = 3 << 20;
            List<Background<Integer>> writers = Stream.of("a", "b", "c")
                    .map(letter -> Background.call(() -> pair.client().write(Io.text(letter.repeat(length)))))
                    .toList();
            for (int i = 0; i < writers.size(); i++) {
                t.see(() -> Io.read(pair.server(), length).chars().distinct().count());
            }
            writers.forEach(writer -> t.see(writer::result));
        });
    }

    public void concurrentReadersShareTheStream(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> first = t.blocked(() -> Io.read(pair.client(), 1));
            Background<String> second = Background.call(() -> Io.read(pair.client(), 1));
            Io.write(pair.server(), "ab");
            t.see(() -> first.result() + second.result());
        });
    }

    public void closeEndsABlockedRead(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            pair.client().close();
            t.see(reader::result);
            t.see(() -> pair.server().read(Io.room()));
        });
    }

    public void interruptEndsABlockedReadAndCloses(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            reader.interrupt();
            t.see(reader::result);
            t.see(pair.client()::isOpen);
            t.see(() -> pair.server().read(Io.room()));
        });
    }

    public void shutdownInputEndsABlockedRead(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            pair.client().shutdownInput();
            t.see(reader::result);
        });
    }

    public void closeEndsABlockedWrite(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> writer = t.blocked(() -> writeTooMuch(pair.client()));
            pair.client().close();
            t.see(writer::result);
        });
    }

    public void interruptEndsABlockedWriteAndItsReader(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            Background<String> writer = t.blocked(() -> writeTooMuch(pair.client()));
            writer.interrupt();
            t.see(writer::result);
            t.see(reader::result);
            t.see(pair.client()::isOpen);
        });
    }

    public void shutdownOutputEndsABlockedWrite(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            ByteBuffer source = Io.tooMuch();
            Background<String> writer = t.blocked(() -> pair.client().write(source) == source.position());
            pair.client().shutdownOutput();
            t.see(writer::result);
            t.attempt(() -> Io.skip(pair.server(), source.position()));
            t.see(() -> pair.server().read(Io.room()));
        });
    }

    public void closeOfThePeerEndsABlockedWrite(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Background<String> writer = t.blocked(() -> Trial.done(() ->
                    Io.await("a write fails", () -> pair.client().write(Io.tooMuch()) < 0)));
            pair.server().close();
            t.see(writer::result);
        });
    }

    public void pendingInterruptClosesOnlyABlockingChannel(Route route) {
        Trial.compare(route, t -> {
            for (boolean blocking : new boolean[] {true, false}) {
                Pair reading = t.pair();
                Pair writing = t.pair();
                ServerSocketChannel listener = t.listener();
                SocketChannel connecting = t.channel();
                InetSocketAddress silent = t.silentAddress();
                Io.write(reading.server(), "a");
                Io.awaitArrival(reading.client().socket(), 1);
                List<SelectableChannel> all = List.of(reading.client(), writing.client(), listener, connecting);
                for (SelectableChannel channel : all) {
                    channel.configureBlocking(blocking);
                }
                Thread.currentThread().interrupt();
                t.see(() -> reading.client().read(Io.room()));
                t.see(() -> writing.client().write(Io.text("a")));
                t.see(listener::accept);
                t.see(() -> connecting.connect(silent));
                t.see(Thread::interrupted);
                t.see(() -> all.stream().map(SelectableChannel::isOpen).toList());
            }
        });
    }

    public void interruptedThreadStillClosesCleanly(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            Io.write(pair.client(), "abc");
            Thread.currentThread().interrupt();
            t.attempt(pair.client()::shutdownOutput);
            t.attempt(pair.client()::close);
            t.see(Thread::interrupted);
            t.see(() -> Io.read(pair.server(), 100));
        });
    }

    public void blockedAcceptEnds(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            AtomicReference<SocketChannel> accepted = new AtomicReference<>();
            Background<String> acceptor = t.blocked(() -> accepted.getAndSet(listener.accept()));
            SocketChannel client = t.connect(listener);
            t.see(acceptor::result);
            t.greet(client, accepted.get());
            acceptor = t.blocked(listener::accept);
            SocketAddress address = listener.getLocalAddress();
            listener.close();
            t.see(acceptor::result);
            ServerSocketChannel second = t.unboundListener().bind(address);
            acceptor = t.blocked(second::accept);
            acceptor.interrupt();
            t.see(acceptor::result);
            t.see(second::isOpen);
        });
    }

    public void blockedConnectEnds(Route route) {
        Trial.compare(route, t -> {
            InetSocketAddress silent = t.silentAddress();
            SocketChannel closed = t.channel();
            Background<String> connector = t.blocked(() -> closed.connect(silent));
            t.see(closed::isConnectionPending);
            closed.close();
            t.see(connector::result);
            SocketChannel interrupted = t.channel();
            connector = t.blocked(() -> interrupted.connect(silent));
            connector.interrupt();
            t.see(connector::result);
            t.see(interrupted::isOpen);
        });
    }

    /** A write that has written something returns its count, where one that has not would throw. */
    private static String writeTooMuch(SocketChannel channel) throws IOException {
        ByteBuffer source = Io.tooMuch();
        int count = channel.write(source);
        return count == source.position() && count > 0 && source.hasRemaining() ? "a part" : count + " of " + source;
    }
}
