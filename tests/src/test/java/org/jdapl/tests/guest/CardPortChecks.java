package org.jdapl.tests.guest;

import static org.jdapl.dat.ReturnType.INVALID_ADDRESS;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;
import org.jdapl.tests.support.AsyncEvents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The ports of the imitated cards: their GIDs, partitions, MTUs and timers. Some cases reconfigure the guest's network. */
public final class CardPortChecks extends CardCase {
    private static final String VLAN_GID = "0000:0000:0000:0000:0000:ffff:cb00:7181";

    @DataProvider
    public static Object[] infiniBandCards() {
        return new Object[] {"mlx5-sriov", "mlx4"};
    }

    @Test(dataProvider = "infiniBandCards")
    public void messengersReachEachOtherByTheirUrisAndKnowTheSender(String card) {
        imitate(card);
        Messenger first = own(Messenger.open(open(SCM).adapter(), "first"));
        Messenger second = own(Messenger.open(open(SCM).adapter(), "second"));
        first.setPeer("second", Contact.of(second.contact().toString()));
        CompletableFuture<Message> there = second.receive(1);
        CompletableFuture<Message> back = first.receive(2);
        result(first.send("second", 1, ByteBuffer.allocate(10)));
        result(second.send(result(there).sender(), 2, ByteBuffer.allocate(20)));
        assertEquals(result(back).payload().remaining(), 20);
        assertEquals(second.peers().get("first"), first.contact());
    }

    @Test
    public void addressWithoutAGidIsRefusedWhereAGlobalRouteIsRequired() {
        imitate("mlx5-sriov");
        TestEndpoint side = open(SCM);
        IaAddress bare = withoutGid(Datagrams.use(side).localAddress());
        assertRefused(INVALID_ADDRESS, () -> side.zone().createAddressHandle(bare), "global route header", "GID");
    }

    @Test
    public void lidAloneReachesAPeerOnPlainInfiniBand() {
        imitate("mlx4");
        TestEndpoint sender = open(SCM);
        TestEndpoint receiver = open(SCM);
        IaAddress source = Datagrams.use(sender).localAddress();
        IaAddress target = Datagrams.use(receiver).localAddress();
        AddressHandle peer = sender.zone().createAddressHandle(withoutGid(target));
        IaAddress seen = Datagrams.assertArrives(sender, peer, receiver, 100).sender();
        assertEquals(seen, withoutGid(source));
        Datagrams.assertArrives(receiver, receiver.zone().createAddressHandle(seen), sender, 100);
    }

    private static IaAddress withoutGid(IaAddress whole) {
        return IaAddress.ofFabric(whole.lid(), whole.queuePair(), new byte[16], whole.scope());
    }

    @DataProvider
    public static Object[][] ackTimers() {
        return new Object[][] {{"irdma", null, 16}, {"mlx4", null, 20}, {"bnxt_re", "14", 14}, {"bnxt_re", "20", 20}};
    }

    @Test(dataProvider = "ackTimers")
    public void ackTimerSuitsTheFabricUnlessItIsSet(String card, String setting, int expected) {
        imitate(card);
        System.clearProperty("dapl.ack.timer");
        TestEndpoint client = open(SCM, setting == null ? Map.of() : Map.of("dapl.ack.timer", setting));
        client.connect(client.sibling());
        assertEquals(shim.card_observed("ack_timer"), expected);
    }

    @Test
    public void partitionIsFollowedWhenItMovesInTheTable() {
        imitate("mlx4");
        TestEndpoint client = open(SCM, Map.of("dapl.ib.pkey", "0x0001"));
        TestEndpoint server = client.sibling();
        TestEndpoint sender = client.sibling();
        TestEndpoint receiver = client.sibling();
        client.endpoint();
        server.endpoint();
        AddressHandle peer = Datagrams.pair(sender, receiver);
        assertEquals(shim.card_observed("partition_key"), 0x8001);

        own(() -> shim.card_set_partitions(0x8001, 0x8002));
        shim.card_set_partitions(0x8002, 0x8001);
        for (int restarted = 0; restarted < 2; restarted++) {
            CardQuirkChecks.assertMentions(AsyncEvents.expect(client, EventType.ENDPOINT_BROKEN), "partition");
        }
        assertEquals(shim.card_observed("partition_key"), 0x8001);
        Datagrams.assertArrives(sender, peer, receiver, 100);
        client.connect(server);
        assertEquals(shim.card_observed("partition_key"), 0x8001);
    }

    @Test
    public void noOtherPartitionStandsInForOneThatIsRemoved() {
        imitate("mlx4");
        TestEndpoint client = open(SCM, Map.of("dapl.ib.pkey", "0x8001"));
        own(() -> shim.card_set_partitions(0x8001, 0x8002));
        shim.card_set_partitions(0x8003, 0x8002);
        Waiting.until("a new endpoint is refused", () -> !canCreateEndpoint(client));
        assertRefused(INVALID_ADDRESS, client::endpoint, "DAPL_IB_PKEY", "0x8003");
        shim.card_set_partitions(0x8003, 0x8001);
        Waiting.until("a new endpoint is created", () -> canCreateEndpoint(client));
        client.connect(client.sibling());
        assertEquals(shim.card_observed("partition_key"), 0x8001);
    }

    private static boolean canCreateEndpoint(TestEndpoint side) {
        try {
            side.zone().createEndpoint(side.events()).close();
            return true;
        } catch (DatException e) {
            assertEquals(e.type(), INVALID_ADDRESS);
            return false;
        }
    }

    @DataProvider
    public static Object[] managersThatChooseTheMtu() {
        return new Object[] {SCM, UCM, MCM};
    }

    @Test(dataProvider = "managersThatChooseTheMtu")
    public void newConnectionHasTheMtuThatThePortHasNow(String entry) throws Exception {
        imitate("bnxt_re");
        own(() -> shell("ip link set eth0 mtu 1500"));
        shell("ip link set eth0 mtu 9000");
        TestEndpoint client = open(entry);
        TestEndpoint server = open(entry);
        assertEquals(client.adapter().attributes().mtu(), 4096);
        // An adapter may keep the old value for a second.
        shell("ip link set eth0 mtu 1500; sleep 1.1");
        client.connect(server);
        assertEquals(shim.card_observed("path_mtu"), 1024);
        assertCarries(client, server, 5000);
    }

    @DataProvider
    public static Object[][] waysToReadTheTable() {
        return new Object[][] {{"mlx5", false, 2}, {"irdma", true, 1}};
    }

    /** With {@code oneByOne}, the library is too old to read the whole table in one call. */
    @Test(dataProvider = "waysToReadTheTable")
    public void gidIsFoundBehindAGapAndChosenByInterfaceOrByPeer(String card, boolean oneByOne, int slotsPerAddress)
            throws Exception {
        imitate(card);
        own(() -> shim.card_hide_gid_table(0));
        shim.card_hide_gid_table(oneByOne ? 1 : 0);
        int slot = addInterfaceBehindAGap();

        TestEndpoint plain = open(UCM);
        assertTrue(gidOf(plain).endsWith("c000:0201"), gidOf(plain));
        TestEndpoint named = open(UCM, Map.of("jdapl.gid.interface", "eth9, eth0.7"));
        assertEquals(gidOf(named), VLAN_GID);
        assertRefused(
                INVALID_PARAMETER, () -> open(UCM, Map.of("jdapl.gid.interface", "eth9")), "eth9", "eth0, eth0.7");

        // The RoCE v2 entry is the last of an address.
        int expected = (slot + 1) * slotsPerAddress - 1;
        plain.connect(named);
        assertEquals(shim.card_observed("gid_index"), expected, "the source of the connection");
        assertEquals(
                named.endpoint().remoteAddress().orElseThrow().gid(),
                named.adapter().address().gid());
        assertCarries(plain, named, 100);

        // Receivers know an endpoint by the source of its datagrams, so that stays the address which it gives out.
        AddressHandle peer = Datagrams.pair(plain, named);
        assertEquals(
                Datagrams.assertArrives(plain, peer, named, 100).sender(),
                plain.endpoint().localAddress());
    }

    /** Adds a VLAN whose address comes after 20 unused slots of Soft-RoCE's table, and returns that address's slot. */
    private int addInterfaceBehindAGap() throws Exception {
        own(() -> shell("ip link delete eth0.7"));
        shell("""
                ip link add link eth0 name eth0.7 type vlan id 7
                ip link set eth0.7 addrgenmode none up
                for i in $(seq 20); do ip address add 198.51.100.$i/32 dev eth0.7; done
                ip address add 203.0.113.129/25 dev eth0.7
                until grep -qs cb00:7181 /sys/class/infiniband/rxe0/ports/1/gids/[23]?; do sleep 0.1; done
                for i in $(seq 20); do ip address delete 198.51.100.$i/32 dev eth0.7; done
                """);
        Waiting.until(
                "the gap is there",
                () -> LinkChecks.firstGids("rxe0", 40).stream().noneMatch(gid -> gid.contains("c633:64")));
        return LinkChecks.firstGids("rxe0", 40).indexOf(VLAN_GID);
    }

    private static String gidOf(TestEndpoint side) {
        return side.adapter().attributes().named().get("DAT_IB_GID");
    }

    static void shell(String script) throws Exception {
        assertTrue(Path.of("/run/job/script").toFile().exists(), "this is not the guest");
        LinkChecks.run("timeout", "60", "sh", "-ec", script);
    }
}
