package org.jdapl.tests.guest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Connections and transfers between two guests that drop packets. {@code tests/guest/loss-checks} sets both up. */
public final class LossChecks {
    /** A case goes on until each guest has dropped so many of the packets that the case is about. */
    private static final int DROPS = 4;

    /** With 1% of loss, so many rounds bring dozens of drops. */
    private static final int MAX_ROUNDS = 40;

    private static final int CONNECTIONS_IN_A_ROUND = 50;
    private static final int MESSAGE = 40;

    /** From less than a packet to thousands. */
    private static final int[] SIZES = IntStream.concat(
                    IntStream.range(0, 24).map(i -> 1 + 173 * i), IntStream.of(65_536, 300_001, 2 << 20))
            .toArray();

    private static final int TOTAL = Arrays.stream(SIZES).sum();

    private static final Pattern PACKETS = Pattern.compile("packets (\\d+)");

    private static PeerProcess otherGuest;

    private interface Post {
        void of(long offset, int size, long cookie);
    }

    @DataProvider
    public static Object[] entries() {
        return Entries.all();
    }

    @Test(dataProvider = "entries")
    public void everyConnectionIsMadeUsedAndEnded(String entry) throws IOException {
        try (TestEndpoint local = SharedAdapters.newTestEndpoint(entry, "local");
                Peer peer = otherGuest(entry)) {
            IaAddress address = peer.address();
            long qualifier = peer.qualifier();
            repeatUntilDropped("handshakes", entry, CONNECTIONS_IN_A_ROUND + " connections", peer, round -> {
                int first = round * CONNECTIONS_IN_A_ROUND;
                Background<Void> server = Background.run(() -> peer.run(remote -> {
                    for (int i = 0; i < CONNECTIONS_IN_A_ROUND; i++) {
                        serve(remote, first + i);
                    }
                }));
                try {
                    for (int i = 0; i < CONNECTIONS_IN_A_ROUND; i++) {
                        call(local, address, qualifier, first + i);
                    }
                } finally {
                    // If the server has failed, this side has only waited in vain.
                    server.result();
                }
            });
            // A repeated request must not have become a second one.
            peer.run(remote -> Events.assertEmpty(remote.servicePoint().dispatcher()));
        }
    }

    @Test(dataProvider = "entries")
    public void transfersArriveWhole(String entry) throws IOException {
        try (TestEndpoint local = SharedAdapters.newTestEndpoint(entry, "local");
                Peer peer = otherGuest(entry)) {
            local.useDepth(SIZES.length);
            local.useMemory(MemoryKind.ALLOCATED, TOTAL);
            peer.run(remote -> {
                remote.useDepth(SIZES.length);
                remote.useMemory(MemoryKind.ALLOCATED, TOTAL);
            });
            local.connect(peer);
            RemoteRegion target = peer.memory();
            repeatUntilDropped("transfers", entry, 3L * TOTAL + " bytes", peer, round -> {
                send(local, peer, 3L * round);
                write(local, peer, target, 3L * round + 1);
                read(local, peer, target, 3L * round + 2);
            });
        }
    }

    /** The client sends as soon as it may, so its message can overtake a last handshake packet that is lost. */
    private static void call(TestEndpoint client, IaAddress address, long qualifier, int number) {
        client.useDepth(1);
        Contents.write(client.memory(), 0, MESSAGE, number);
        client.endpoint().connect(address, qualifier, TIMEOUT, Contents.bytes(MESSAGE, number));
        assertStartsWith(client.expect(ESTABLISHED).privateData(), number + 1);
        client.send(MESSAGE, 0);
        client.expectSuccess(SEND, 0, MESSAGE);
        client.endpoint().disconnectGracefully(TIMEOUT);
        client.expectEnd(DISCONNECTED);
        client.endpoint().close();
    }

    private static void serve(TestEndpoint server, int number) {
        try (ConnectionRequest request = server.nextRequest()) {
            assertStartsWith(request.privateData(), number);
            server.useDepth(1);
            server.receive(MESSAGE, 0);
            request.accept(server.endpoint(), Contents.bytes(MESSAGE, number + 1));
        }
        server.expect(ESTABLISHED);
        server.expectSuccess(RECEIVE, 0, MESSAGE);
        Contents.assertHolds(server.memory(), 0, MESSAGE, number);
        server.expectEnd(DISCONNECTED);
        server.endpoint().close();
    }

    /** cma pads private data. */
    private static void assertStartsWith(byte[] privateData, long seed) {
        assertEquals(Arrays.copyOf(privateData, MESSAGE), Contents.bytes(MESSAGE, seed));
    }

    private static void send(TestEndpoint local, Peer peer, long seed) {
        Contents.write(local.memory(), 0, TOTAL, seed);
        peer.run(remote -> {
            Contents.blank(remote.memory());
            postAll((offset, size, cookie) -> remote.endpoint().postReceive(remote.memory(), offset, size, cookie));
        });
        postAll((offset, size, cookie) -> local.endpoint().postSend(local.memory(), offset, size, cookie));
        expectAll(local, SEND);
        peer.run(remote -> {
            expectAll(remote, RECEIVE);
            Contents.assertHolds(remote.memory(), 0, TOTAL, seed);
        });
    }

    private static void write(TestEndpoint local, Peer peer, RemoteRegion target, long seed) {
        Contents.write(local.memory(), 0, TOTAL, seed);
        peer.run(remote -> {
            Contents.blank(remote.memory());
            remote.receive(0, 0);
        });
        postAll((offset, size, cookie) ->
                local.endpoint().postRdmaWrite(local.memory(), offset, size, target, offset, cookie));
        expectAll(local, RDMA_WRITE);
        // Only a later message tells the peer that the writes are in its memory.
        local.send(0, 0);
        local.expectSuccess(SEND, 0, 0);
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE, 0, 0);
            Contents.assertHolds(remote.memory(), 0, TOTAL, seed);
        });
    }

    private static void read(TestEndpoint local, Peer peer, RemoteRegion source, long seed) {
        Contents.blank(local.memory());
        peer.run(remote -> Contents.write(remote.memory(), 0, TOTAL, seed));
        postAll((offset, size, cookie) ->
                local.endpoint().postRdmaRead(local.memory(), offset, size, source, offset, cookie));
        expectAll(local, RDMA_READ);
        Contents.assertHolds(local.memory(), 0, TOTAL, seed);
    }

    private static void postAll(Post post) {
        long offset = 0;
        for (int i = 0; i < SIZES.length; i++) {
            post.of(offset, SIZES[i], i);
            offset += SIZES[i];
        }
    }

    private static void expectAll(TestEndpoint side, Operation operation) {
        for (int i = 0; i < SIZES.length; i++) {
            side.expectSuccess(operation, i, SIZES[i]);
        }
    }

    private static void repeatUntilDropped(String counter, String entry, String work, Peer peer, IntConsumer round)
            throws IOException {
        Peer.Query<Long> droppedThere = remote -> dropped(counter);
        long hereBefore = dropped(counter);
        long thereBefore = peer.ask(droppedThere);
        long here = 0;
        long there = 0;
        int rounds = 0;
        while (Math.min(here, there) < DROPS) {
            assertTrue(rounds < MAX_ROUNDS, "the guests have dropped only " + here + " and " + there + " packets");
            round.accept(rounds++);
            here = dropped(counter) - hereBefore;
            there = peer.ask(droppedThere) - thereBefore;
        }
        System.out.printf(
                "%s: %d times %s; the guests dropped %d and %d packets of %s%n",
                entry, rounds, work, here, there, counter);
    }

    private static long dropped(String counter) throws IOException {
        Process nft = new ProcessBuilder("nft", "list", "counter", "netdev", "loss", counter)
                .redirectErrorStream(true)
                .start();
        String output = new String(nft.getInputStream().readAllBytes(), UTF_8);
        Matcher packets = PACKETS.matcher(output);
        assertTrue(packets.find(), output);
        return Long.parseLong(packets.group(1));
    }

    private static Peer otherGuest(String entry) {
        if (otherGuest == null) {
            otherGuest = PeerProcess.behind(List.of("busybox", "nc", "192.0.2.2", "7001"));
        }
        return otherGuest.begin(entry);
    }
}
