package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.EventType;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Offers and streams that are wrong, sent with DAT alone. They harm at most the connection that they name. */
public final class OfferChecks extends PeersCase {
    private static final int CARRIED = 300;

    private JdaplProgram server;
    private InetSocketAddress listener;
    private Connection bystander;

    /** What is wrong with an offer for an open connection. */
    public enum Flaw {
        OTHER_CLIENT_PORT(offer -> flip(offer, Offer.CLIENT_PORT)),
        OTHER_CLIENT_ADDRESS(offer -> flip(offer, Offer.SERVER_ADDRESS - 1)),
        OTHER_SERVER_ADDRESS(offer -> flip(offer, Offer.LENGTH - 1)),
        IPV6_CLIENT_WITH_THE_SAME_LAST_BYTES(offer -> flip(offer, Offer.CLIENT_ADDRESS)),
        EMPTY(offer -> offer.limit(0)),
        NO_ADDRESSES(offer -> offer.limit(Offer.CLIENT_PORT)),
        A_BYTE_SHORT(offer -> offer.limit(Offer.LENGTH - 1)),
        OTHER_MAGIC(offer -> flip(offer, 0)),
        OTHER_VERSION(offer -> offer.put(Offer.VERSION, (byte) 2)),
        NOT_A_STREAM(offer -> offer.put(Offer.FLAGS, (byte) 0)),
        TINY_RING(offer -> offer.put(Offer.RING_SHIFT, (byte) 11)),
        HUGE_RING(offer -> offer.put(Offer.RING_SHIFT, (byte) 31)),
        RING_SHIFT_THAT_WRAPS(offer -> offer.put(Offer.RING_SHIFT, (byte) (64 + 12))),
        NEGATIVE_RING_SHIFT(offer -> offer.put(Offer.RING_SHIFT, (byte) (12 - 64))),
        EMPTY_REGION(offer -> offer.putInt(Offer.REGION_LENGTH, 0)),
        REGION_SMALLER_THAN_ITS_RING(offer -> offer.putInt(Offer.REGION_LENGTH, RawClient.RING_SIZE));

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold nothing.
        private final UnaryOperator<ByteBuffer> change;

        Flaw(UnaryOperator<ByteBuffer> change) {
            this.change = change;
        }

        private static ByteBuffer flip(ByteBuffer offer, int index) {
            return offer.put(index, (byte) (offer.get(index) ^ 2));
        }
    }

    @DataProvider
    public static Object[] flaws() {
        return Flaw.values();
    }

    @DataProvider
    public static Object[] badCounts() {
        return new Object[] {-1L, Long.MIN_VALUE, 0L, CARRIED - 1L};
    }

    @DataProvider
    public static Object[] excessCounts() {
        return new Object[] {CARRIED + 1L, Long.MAX_VALUE};
    }

    @DataProvider
    public static Object[][] badRecords() {
        return new Object[][] {
            {RawClient.WHOLE, 0},
            {RawClient.WHOLE, RawClient.RING_SIZE / 4 + 1},
            {RawClient.WHOLE, (1 << 28) - 1},
            {1, 8},
            {15, 8}
        };
    }

    /** All cases share one server, which must outlive them. */
    @BeforeClass(alwaysRun = true)
    public void startServer() throws IOException {
        server = new JdaplProgram(List.of(), EAGER);
        listener = server.listen(LOOPBACK);
        bystander = movedWithin(server, listener);
    }

    @AfterClass(alwaysRun = true)
    public void stopServer() throws IOException {
        server.close();
    }

    @Test(dataProvider = "flaws")
    public void aFlawedOfferIsRefused(Flaw flaw) {
        Connection victim = connect();
        RawClient raw = rawClient();
        assertRefused(raw, flaw.change.apply(raw.offerFor(victim.client().address(), listener)));
        assertIntactAndMovable(victim, listener);
    }

    @Test
    public void aConnectionInTheBacklogCannotBeClaimed() {
        End client = plain().connect(listener);
        End accepted;
        try {
            assertRefused(client);
        } finally {
            // The later cases need an empty backlog.
            accepted = server.accept(listener);
        }
        Connection victim = new Connection(client, accepted);
        victim.exchange(CARRIED);
        assertIntactAndMovable(victim, listener);
    }

    @Test
    public void aConnectionOfAnotherListenerCannotBeClaimed() {
        InetSocketAddress other = server.listen(LOOPBACK);
        movedWithin(server, other);
        Connection victim = Connection.open(plain(), server, other);
        victim.exchange(CARRIED);
        assertRefused(victim.client());
        assertIntactAndMovable(victim, other);
    }

    @Test
    public void aClosedConnectionCannotBeClaimed() {
        Connection closed = connect();
        closed.server().close();
        assertRefused(closed.client());
        closed.client().expectEnd();
    }

    @Test(groups = Groups.SMOKE)
    public void aMovedConnectionCannotBeClaimedAgain() {
        assertRefused(bystander.client());
        bystander.assertCarriesOverJdapl(CARRIED);
    }

    @Test
    public void aConnectionThatIsMovingCannotBeClaimedAgain() {
        Connection victim = connect();
        RawClient first = rawClient();
        first.begin(victim.client().address(), listener);
        assertRefused(victim.client());
        first.sendCount(CARRIED);
        first.expectCount(CARRIED);
        first.assertCarries(victim.server());
    }

    @Test
    public void anOfferThatIsGivenUpLeavesTheConnectionOnTcp() {
        Connection victim = connect();
        try (RawClient raw = rawClient()) {
            raw.begin(victim.client().address(), listener);
            victim.assertCarriesOverTcp(CARRIED);
        }
        victim.assertCarriesOverTcp(BULK);
        victim.assertEndsCleanly();
    }

    @Test
    public void aClientOffersAgainAfterAHandoverThatItHasGivenUp() throws IOException {
        Program plainServer = plain();
        InetSocketAddress address = plainServer.listen(LOOPBACK);
        TestEndpoint listening = own(SharedAdapters.newTestEndpoint(SCIF, "local"));
        listening.own(listening.adapter().createPublicServicePoint(address.getPort(), listening.events()));
        Connection victim = Connection.open(start(), plainServer, address);
        for (int offers = 0; offers < 2; offers++) {
            Background<ConnectionRequest> offer =
                    Background.call(() -> Events.expect(listening.events(), EventType.CONNECTION_REQUEST)
                            .request());
            victim.exchangeUntil(() -> "an offer has come", offer::isDone);
            RawClient raw = rawClient();
            raw.accept(offer.result(), victim.client().address(), address);
            // A server must begin with 0.
            raw.sendCount(1);
            raw.awaitEnd();
            victim.assertCarriesOverTcp(CARRIED);
        }
        victim.assertEndsCleanly();
    }

    @Test
    public void anOfferWithAWrongKeyLeavesTheConnectionOnTcp() {
        Connection victim = connect();
        RawClient raw = rawClient();
        ByteBuffer offer = raw.offerFor(victim.client().address(), listener);
        assertEquals(raw.offer(listener, offer.putInt(Offer.KEY, ~offer.getInt(Offer.KEY))), EventType.ESTABLISHED);
        raw.awaitEnd();
        victim.assertCarriesOverTcp(BULK);
        victim.assertEndsCleanly();
    }

    /** No offer is followed by a count, so each connection must stay whole whether the offer is accepted or not. */
    @Test
    public void randomBytesInAnOfferDoNoHarm() {
        SplittableRandom random = new SplittableRandom(Long.getLong("jdapl.test.seed", 1));
        for (int round = 0; round < TestScale.of(5, 100, 3000); round++) {
            Connection victim = connect();
            try (RawClient raw = rawClient()) {
                ByteBuffer offer = raw.offerFor(victim.client().address(), listener);
                for (int changes = random.nextInt(1, 3); changes > 0; changes--) {
                    offer.put(random.nextInt(Offer.FLAGS, Offer.CLIENT_PORT), (byte) random.nextInt());
                }
                assertNotEquals(raw.offer(listener, offer), EventType.TIMED_OUT);
            }
            victim.assertCarriesOverTcp(CARRIED);
            victim.assertEndsCleanly();
        }
        assertServerIsUnharmed();
    }

    @Test(dataProvider = "badCounts")
    public void aCountBelowWhatWasReadBreaksOnlyItsConnection(long count) {
        Connection victim = connect();
        RawClient raw = rawClient();
        raw.begin(victim.client().address(), listener);
        raw.sendCount(count);
        victim.server().expectReset();
        assertServerIsUnharmed();
    }

    @Test(dataProvider = "excessCounts")
    public void aCountBeyondTheEndOfTcpBreaksOnlyItsConnection(long count) {
        Connection victim = connect();
        RawClient raw = rawClient();
        raw.begin(victim.client().address(), listener);
        raw.sendCount(count);
        raw.expectCount(CARRIED);
        victim.client().close();
        victim.server().expectReset();
        assertServerIsUnharmed();
    }

    @Test(dataProvider = "badRecords")
    public void aBadRecordBreaksOnlyItsConnection(int type, int length) {
        Connection victim = connect();
        RawClient raw = move(victim);
        raw.send(10);
        raw.record(type, length, ByteBuffer.allocate(Math.min(length, Long.BYTES)));
        victim.server().expect(10);
        victim.server().expectReset();
        assertServerIsUnharmed();
    }

    @Test(groups = Groups.SMOKE)
    public void eachConnectionHasAProtectionZoneOfItsOwn() {
        Connection victim = connect();
        RawClient owner = move(victim);
        RawClient neighbour = move(connect());
        assertEquals(owner.writeIntoRingOf(owner), CompletionStatus.SUCCESS);
        assertEquals(neighbour.writeIntoRingOf(owner), CompletionStatus.REMOTE_ACCESS);
        owner.assertCarries(victim.server());
    }

    /** Returns a connection from a plain client, which makes no offer of its own. */
    private Connection connect() {
        Connection connection = Connection.open(plain(), server, listener);
        connection.exchange(CARRIED);
        return connection;
    }

    private RawClient rawClient() {
        return own(new RawClient(SharedAdapters.newTestEndpoint(SCIF, "local")));
    }

    private RawClient move(Connection connection) {
        RawClient raw = rawClient();
        raw.move(connection.client().address(), listener, CARRIED);
        return raw;
    }

    private void assertRefused(End client) {
        RawClient raw = rawClient();
        assertRefused(raw, raw.offerFor(client.address(), listener));
    }

    private void assertRefused(RawClient raw, ByteBuffer offer) {
        assertEquals(raw.offer(listener, offer), EventType.PEER_REJECTED);
    }

    /** The move shows that the flaw alone was the cause of the refusal. */
    private void assertIntactAndMovable(Connection victim, InetSocketAddress address) {
        victim.assertCarriesOverTcp(CARRIED);
        RawClient raw = rawClient();
        raw.move(victim.client().address(), address, 2L * CARRIED);
        raw.assertCarries(victim.server());
    }

    private void assertServerIsUnharmed() {
        bystander.assertCarriesOverJdapl(CARRIED);
        movedWithin(server, listener).assertEndsCleanly();
    }
}
