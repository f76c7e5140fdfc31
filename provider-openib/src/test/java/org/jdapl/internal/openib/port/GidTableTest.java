package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.address.Gid;
import org.testng.annotations.Test;

public class GidTableTest {
    private static final Gid LINK_LOCAL = new Gid(Gid.LINK_LOCAL_PREFIX, 1);
    private static final Gid GLOBAL = new Gid(0x2001_0db8L << 32, 1);
    private static final Gid IPV4 = new Gid(0, 0xffff_c000_0201L);
    private static final Gid OTHER_IPV4 = new Gid(0, 0xffff_c000_0202L);

    /** As Mellanox cards list them: each address for RoCE v1, then for v2. */
    private static GidTable bothVersions(boolean roce, Gid... gids) {
        List<GidTable.Entry> entries = new ArrayList<>();
        for (Gid gid : gids) {
            entries.add(new GidTable.Entry(entries.size(), gid, false, null));
            entries.add(new GidTable.Entry(entries.size(), gid, true, null));
        }
        return new GidTable(entries, roce);
    }

    @Test
    public void roceV2WithIpv4ComesFirstThenAGlobalIpv6Address() {
        assertEquals(
                bothVersions(true, LINK_LOCAL, GLOBAL, IPV4)
                        .best(gid -> true)
                        .orElseThrow()
                        .index(),
                5);
        assertEquals(
                bothVersions(true, LINK_LOCAL, GLOBAL)
                        .best(gid -> true)
                        .orElseThrow()
                        .index(),
                3);
    }

    @Test
    public void routableGidIsTheLocalAddressUnlessThePortLacksVersion2() {
        assertEquals(
                bothVersions(true, LINK_LOCAL, IPV4, OTHER_IPV4)
                        .routable(OTHER_IPV4)
                        .orElseThrow()
                        .index(),
                5);
        GidTable version1 = new GidTable(
                List.of(new GidTable.Entry(0, LINK_LOCAL, false, null), new GidTable.Entry(1, IPV4, false, null)),
                true);
        assertEquals(version1.routable(IPV4).orElseThrow().index(), 0);
    }

    @Test
    public void dualStackPortAnswersIpv6WithIpv6() {
        GidTable table = bothVersions(true, LINK_LOCAL, GLOBAL, IPV4);
        Gid elsewhere = new Gid(GLOBAL.high() + 1, 9);
        assertEquals(table.routable(elsewhere).orElseThrow().gid(), GLOBAL);
        assertEquals(table.routable(OTHER_IPV4).orElseThrow().gid(), IPV4);
        assertEquals(table.beside(elsewhere).best(gid -> true).orElseThrow().gid(), GLOBAL);
        assertEquals(table.beside(OTHER_IPV4).best(gid -> true).orElseThrow().gid(), IPV4);
        assertEquals(
                bothVersions(true, LINK_LOCAL, IPV4)
                        .routable(elsewhere)
                        .orElseThrow()
                        .gid(),
                IPV4);
    }

    @Test
    public void infiniBandUsesItsFirstGid() {
        assertEquals(
                bothVersions(false, LINK_LOCAL, IPV4)
                        .best(gid -> true)
                        .orElseThrow()
                        .index(),
                0);
    }

    @Test
    public void gidThatAPeerWasGivenIsVersion2UnlessItIsTheFirst() {
        GidTable table = bothVersions(true, LINK_LOCAL, IPV4, OTHER_IPV4);
        assertEquals(table.find(OTHER_IPV4).orElseThrow().index(), 5);
        assertEquals(table.find(LINK_LOCAL).orElseThrow().index(), 0);
    }

    @Test
    public void gidOfThisNetworkNamespaceComesBeforeThatOfAnother() {
        GidTable table =
                new GidTable(List.of(new GidTable.Entry(0, IPV4, true, null), on("net1", 1, OTHER_IPV4, 24)), true);
        assertEquals(table.best(gid -> true).orElseThrow().index(), 1);
    }

    @Test
    public void sourceIsOnTheInterfaceThatHasThePeersSubnet() {
        GidTable table = new GidTable(
                List.of(
                        on("eth0", 0, LINK_LOCAL, 64),
                        on("eth0", 1, ipv4(0xc000_0201), 25),
                        on("eth0", 2, ipv4(0xcb00_7101), 24),
                        on("eth0.7", 3, ipv4(0xc633_6401), 25),
                        on("eth0", 4, GLOBAL, 64),
                        on("eth0.7", 5, new Gid(GLOBAL.high() + 1, 1), 64)),
                true);
        assertEquals(source(table, ipv4(0xc633_647f)), 3);
        assertEquals(source(table, new Gid(GLOBAL.high() + 1, 9)), 5);
        assertEquals(source(table, ipv4(0xc633_6480)), 1, "just outside the subnet");
        assertEquals(source(table, ipv4(0xcb00_7109)), 1, "peers know the interface by this one");
        assertEquals(source(table, new Gid(GLOBAL.high() + 2, 9)), 4);
    }

    @Test
    public void settingNamesInterfacesAsPeopleTypeThem() {
        GidTable table = new GidTable(List.of(on("eth0", 0, IPV4, 24), on("eth0.7", 1, OTHER_IPV4, 24)), true);
        for (String typed : List.of("eth0.7", " \"eth0.7\"\r\n", "eth1, eth0.7", "'eth0.7','eth1'", "eth1 eth0.7,")) {
            assertEquals(table.only(filter(typed, table)).first().orElseThrow().index(), 1, typed);
        }
        String refusal =
                expectThrows(DatException.class, () -> filter("eth7", table)).getMessage();
        assertTrue(refusal.contains("JDAPL_GID_INTERFACE") && refusal.contains("eth0, eth0.7"), refusal);
        GidTable infiniBand = bothVersions(false, LINK_LOCAL);
        assertEquals(infiniBand.only(filter("eth0.7", infiniBand)), infiniBand);
    }

    private static int source(GidTable table, Gid peer) {
        return table.beside(peer).sourceFor(peer).orElseThrow().index();
    }

    private static GidFilter filter(String interfaces, GidTable table) {
        return GidFilter.of(Settings.of(Map.of("JDAPL_GID_INTERFACE", interfaces)), "port 1", () -> table);
    }

    private static GidTable.Entry on(String name, int index, Gid gid, int prefixBits) {
        return new GidTable.Entry(index, gid, true, new GidTable.Subnet(name, prefixBits));
    }

    private static Gid ipv4(int address) {
        return new Gid(0, Gid.lowHalfOfIpv4(address));
    }

    @Test
    public void ipAddressBecomesItsMappedGid() throws UnknownHostException {
        assertEquals(Gid.of(InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1})), IPV4);
    }
}
