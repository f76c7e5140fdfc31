package org.jdapl.tests.conformance.channel;

import static java.time.Duration.ZERO;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jdapl.channel.Access;
import org.jdapl.channel.ChannelException;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.ChannelSelector;
import org.jdapl.channel.GapException;
import org.jdapl.channel.MemoryHandle;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.PeerClosedException;
import org.jdapl.channel.PeerLostException;
import org.jdapl.channel.ReconnectPolicy;
import org.jdapl.channel.StreamListener;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Listening, connecting and reconnecting. */
public final class ChannelConnectTest extends ChannelCase {
    private static final ReconnectPolicy EAGER = ReconnectPolicy.backOff(Duration.ofMillis(1), Duration.ofMillis(20));

    @Factory(dataProvider = "entries")
    public ChannelConnectTest(String entry) {
        super(entry);
    }

    @Test(groups = {Groups.CM, Groups.SMOKE})
    public void aClientMaySendAndLeaveBeforeItIsAccepted() throws Exception {
        ChannelListener listener = network("remote").listen(0);
        Network clients = network("local");
        assertEquals(listener.accept(ZERO), Optional.empty());
        for (int i = 0; i < 3; i++) {
            try (MessageChannel client = clients.connect(" " + listener.address() + "\n", TIMEOUT)) {
                send(client, 100, i);
            }
        }
        Set<ByteBuffer> received = new HashSet<>();
        for (int i = 0; i < 3; i++) {
            MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
            received.add(server.receive(TIMEOUT).orElseThrow());
            assertFails(PeerClosedException.class, () -> server.receive(TIMEOUT));
        }
        assertEquals(received, Set.of(bytes(100, 0), bytes(100, 1), bytes(100, 2)));
    }

    @Test(groups = Groups.CM)
    public void aRefusalNamesItsCause() throws Exception {
        Network servers = network("remote", options -> options.ringSize(RING).backlog(1));
        Network clients = network("local");
        ChannelListener messages = servers.listen(0);
        StreamListener streams = servers.listenForStreams(0);
        assertFails(ChannelException.class, () -> servers.listen(messages.port()), "port " + messages.port());
        assertFails(ChannelException.class, () -> clients.connect(streams.address(), TIMEOUT), "accepts byte streams");
        assertFails(
                ChannelException.class, () -> clients.connectStream(messages.address(), TIMEOUT), "not byte streams");
        MessageChannel waiting = clients.connect(messages.address(), TIMEOUT);
        assertFails(ChannelException.class, () -> clients.connect(messages.address(), TIMEOUT), "backlog");
        messages.close();
        assertFails(PeerLostException.class, () -> waiting.receive(TIMEOUT));
        assertFails(ChannelException.class, () -> clients.connect(messages.address(), TIMEOUT), messages.address());
        assertFails(ClosedChannelException.class, () -> messages.accept(ZERO));
        assertEquals(servers.counters().getRejections(), 3);
        assertEquals(clients.counters().getOpenChannels(), 1);
    }

    @Test
    public void aConnectThatGetsNoAnswerTimesOut() throws Exception {
        TestEndpoint silent = own(SharedAdapters.newTestEndpoint(entry, "remote"));
        String address =
                "[" + silent.adapter().address() + "]:" + silent.servicePoint().qualifier();
        assertFails(ChannelException.class, () -> network("local").connect(address, QUIET), "cannot connect");
    }

    @Test(groups = Groups.CM)
    public void closingANetworkDeliversAndEndsItsWaits() throws Exception {
        Pair pair = pair();
        ChannelListener listener = pair.clients().listen(0);
        ChannelSelector selector = pair.clients().openSelector();
        Background<Throwable> accepting = asleepUntilItThrows(() -> listener.accept(TIMEOUT));
        Background<Throwable> selecting = asleepUntilItThrows(() -> selector.select(TIMEOUT));
        send(pair.client(), 3000, 1);
        pair.clients().close();
        assertEquals(accepting.result().getClass(), ClosedChannelException.class);
        assertEquals(selecting.result().getClass(), ClosedSelectorException.class);
        assertFails(ClosedChannelException.class, () -> pair.clients().listen(0));
        assertGets(pair.server(), 3000, 1);
        assertFails(PeerClosedException.class, () -> pair.server().receive(TIMEOUT));
        assertFalse(pair.clients().adapter().isClosed());
    }

    /** The network tells all its peers before it waits for any, so the first have left by the time that it looks. */
    @Test(groups = Groups.CM)
    public void aCloseReportsNoLossIfThePeersLeaveAtOnce() throws Exception {
        Network servers = network("remote");
        Network clients = network("local");
        ChannelListener listener = servers.listen(0);
        List<Background<Void>> leaving = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            MessageChannel client = i % 3 == 0
                    ? clients.connect(listener.address(), TIMEOUT)
                    : clients.connect(listener.address(), TIMEOUT, EAGER);
            assertCarries(listener.accept(TIMEOUT).orElseThrow(), client);
            leaving.add(Background.asleepIn(() -> {
                try (client) {
                    IOException end = expectThrows(IOException.class, () -> client.receive(TIMEOUT));
                    assertTrue(end.getMessage().contains("has closed"), end.toString());
                    if (end instanceof GapException gap) {
                        gap.resume();
                        assertEquals(client.receive(QUIET), Optional.empty());
                    }
                }
                return null;
            }));
        }
        listener.close();
        servers.close();
        leaving.forEach(Background::result);
        assertEquals(servers.counters().getPeersLost(), 0);
    }

    @Test(groups = {Groups.CM, Groups.SMOKE})
    public void nothingPassesAGapUntilItIsResumed() throws Exception {
        ChannelListener listener = network("remote").listen(0);
        MessageChannel client = network("local").connect(listener.address(), TIMEOUT, EAGER);
        MessageChannel first = listener.accept(TIMEOUT).orElseThrow();
        assertCarries(client, first);
        send(first, 10, 1);
        send(client, 20, 2);
        send(client, 30, 3);
        first.close();
        MessageChannel second = listener.accept(TIMEOUT).orElseThrow();
        send(second, 40, 4);

        GapException gap = assertFails(GapException.class, () -> client.send(bytes(50, 5), TIMEOUT), "has closed");
        assertEquals(gap.unconfirmed(), 2);
        assertFails(GapException.class, () -> client.trySend(new byte[1]), "resume");
        assertFails(GapException.class, () -> client.exposeNew(1, Access.READ));
        assertGets(client, 10, 1);
        assertFails(GapException.class, () -> client.receive(TIMEOUT));
        assertFails(GapException.class, client.receiveAsync());
        Background.run(gap::resume).result();
        assertGets(client, 40, 4);
        assertCarries(client, second);
    }

    @Test
    public void sendsThatWereWaitingFailAtAGap() throws Exception {
        ChannelListener listener = network("remote").listen(0);
        MessageChannel client = network("local").connect(listener.address(), TIMEOUT, EAGER);
        MessageChannel first = listener.accept(TIMEOUT).orElseThrow();
        List<CompletableFuture<Void>> sends = IntStream.range(0, 5)
                .mapToObj(i -> client.sendAsync(bytes(2 * RING, i)))
                .toList();
        first.abort();
        assertFails(GapException.class, () -> client.receive(TIMEOUT)).resume();
        sends.forEach(send -> assertFails(GapException.class, send));
        assertCarries(client, listener.accept(TIMEOUT).orElseThrow());
    }

    @Test
    public void aReceiverMeetsEachGapWhereItLies() throws Exception {
        ChannelListener listener = network("remote").listen(0);
        MessageChannel client = network("local").connect(listener.address(), TIMEOUT, EAGER);
        for (int round = 0; round < 3; round++) {
            try (MessageChannel server = listener.accept(TIMEOUT).orElseThrow()) {
                send(server, 10, round);
            }
        }
        MessageChannel last = listener.accept(TIMEOUT).orElseThrow();
        GapException earlier = null;
        for (int round = 0; round < 3; round++) {
            assertGets(client, 10, round);
            if (earlier != null) {
                earlier.resume();
            }
            earlier = assertFails(GapException.class, () -> client.receive(TIMEOUT));
            earlier.resume();
        }
        assertCarries(client, last);
        assertCarries(last, client);
    }

    @Test
    public void aCloseReportsAGapThatNoCallHas() throws Exception {
        ChannelListener listener = network("remote").listen(0);
        MessageChannel client = network("local").connect(listener.address(), TIMEOUT, EAGER);
        send(client, 10, 1);
        listener.accept(TIMEOUT).orElseThrow().abort();
        assertTrue(listener.accept(TIMEOUT).isPresent());
        assertEquals(assertFails(GapException.class, client::close).unconfirmed(), 1);
        assertFalse(client.isOpen());
    }

    @Test(groups = Groups.CM)
    public void callsWaitWhileTheServerIsAway() throws Exception {
        Network servers = network("remote");
        ChannelListener before = servers.listen(0);
        MessageChannel client = network("local").connect(before.address(), TIMEOUT, EAGER);
        MessageChannel first = before.accept(TIMEOUT).orElseThrow();
        MemoryHandle old = first.exposeNew(8, Access.READ).handle();
        before.close();
        first.abort();
        assertFails(GapException.class, () -> client.receive(TIMEOUT)).resume();
        assertFalse(client.send(bytes(1, 1), QUIET));
        CompletableFuture<Void> sent = client.sendAsync(bytes(3 * RING, 2));
        Background<Optional<ByteBuffer>> receiver = Background.asleepIn(() -> client.receive(TIMEOUT));

        MessageChannel second = servers.listen(before.port()).accept(TIMEOUT).orElseThrow();
        assertGets(second, 3 * RING, 2);
        result(sent);
        send(second, 10, 3);
        assertSame(receiver.result().orElseThrow(), bytes(10, 3));
        assertFails(ChannelException.class, client.read(old, 0, ByteBuffer.allocate(8)), "before a gap");
        client.close();
        assertFails(PeerClosedException.class, () -> second.receive(TIMEOUT));
    }

    @Test
    public void aClientThatOnlySendsKeepsFewOldConnections() throws Exception {
        ChannelListener listener = network("remote").listen(0);
        MessageChannel client = network("local").connect(listener.address(), TIMEOUT, EAGER);
        MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
        // More than a client keeps unread, beyond which it would stop reconnecting.
        for (int round = 0; round < 10; round++) {
            server.close();
            server = listener.accept(TIMEOUT).orElseThrow();
            assertFails(GapException.class, () -> client.send(bytes(1, 1), TIMEOUT))
                    .resume();
            assertCarries(client, server);
        }
    }
}
