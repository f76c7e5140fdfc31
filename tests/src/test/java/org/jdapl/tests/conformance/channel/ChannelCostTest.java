package org.jdapl.tests.conformance.channel;

import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Buffers.direct;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdapl.channel.Access;
import org.jdapl.channel.Claim;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.MessageHandler;
import org.jdapl.dat.Counter;
import org.jdapl.tests.support.Allocations;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Cards;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What channels use of the heap, the device, pages and the CPU. */
public final class ChannelCostTest extends ChannelCase {
    @Factory(dataProvider = "devices")
    public ChannelCostTest(String entry) {
        super(entry);
    }

    @Test
    public void theHotPathAllocatesNothing() throws Exception {
        Pair pair = pair();
        ByteBuffer message = direct(bytes(300, 1));
        ByteBuffer target = ByteBuffer.allocate(300);
        byte[] array = new byte[8];
        Claim claim = new Claim();
        MessageHandler copy = view -> view.copyTo(target.clear());
        Allocations.assertAllocatesNothing(() -> {
            try {
                assertTrue(pair.client().trySend(message));
                assertTrue(pair.client().trySend(array, 0, 8));
                assertTrue(pair.client().tryClaim(8, claim));
                claim.putLong(0, 1).commit();
                for (int left = 3; left > 0; ) {
                    left -= pair.server().poll(copy, 3);
                    pair.client().poll(copy, 1);
                }
                assertTrue(pair.server().trySend(array, 0, 8));
                while (pair.client().poll(copy, 1) == 0) {
                    pair.server().poll(copy, 1);
                }
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
    }

    @Test(groups = Groups.SMOKE)
    public void aSmallMessageCostsAtMostOneRequestAndAStreamFewer() throws Exception {
        Pair pair = pair(network("local", options -> options), network("remote", options -> options));
        int trips = 100;
        assertCarries(pair.client(), pair.server());
        awaitEarlierRequests(pair.client(), pair.server());
        awaitEarlierRequests(pair.server(), pair.client());
        long before = requests(pair);
        for (int i = 0; i < trips; i++) {
            assertCarries(pair.client(), pair.server());
            assertCarries(pair.server(), pair.client());
        }
        long forTrips = requests(pair) - before;
        int streamed = 5000;
        ByteBuffer message = bytes(8, 1);
        for (int i = 0; i < streamed; i++) {
            assertTrue(pair.client().trySend(message));
        }
        for (int i = 0; i < streamed; i++) {
            assertGets(pair.server(), 8, 1);
        }
        long forStream = requests(pair) - before - forTrips;
        if (mapsRings()) {
            assertEquals(forTrips + forStream, 0);
        } else {
            // On iWARP a notice follows each write.
            int each = Cards.isIwarp(attributes()) ? 2 : 1;
            assertTrue(forTrips <= 2L * each * trips, forTrips + " requests for " + 2 * trips + " messages");
            assertTrue(forStream < (long) each * streamed, forStream + " requests for " + streamed + " messages");
        }
    }

    @Test
    public void aWriterWakesOnlyAReaderThatSleeps() throws Exception {
        Pair pair = pair();
        assertCarries(pair.client(), pair.server());
        assertEquals(pair.clients().counters().getWakeUps(), 0);
        Background<Optional<ByteBuffer>> sleeper =
                Background.asleepIn(() -> pair.server().receive(TIMEOUT));
        send(pair.client(), 1, 1);
        assertSame(sleeper.result().orElseThrow(), bytes(1, 1));
        assertCarries(pair.client(), pair.server());
        assertEquals(pair.clients().counters().getWakeUps(), mapsRings() ? 1 : 0);
        assertTrue(pair.servers().counters().getSleeps() > 0);
    }

    /** A request counts once it completes, which may be after its message has arrived. Requests complete in order. */
    private static void awaitEarlierRequests(MessageChannel channel, MessageChannel peer) throws IOException {
        Waiting.result(channel.read(peer.exposeNew(8, Access.READ).handle(), 0, ByteBuffer.allocate(8)));
    }

    private static long requests(Pair pair) {
        return Stream.of(pair.clients(), pair.servers())
                .map(network -> network.adapter().counters())
                .mapToLong(counts ->
                        counts.get(Counter.SENDS) + counts.get(Counter.RDMA_WRITES) + counts.get(Counter.RDMA_READS))
                .sum();
    }
}
