package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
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
            entries.add(new GidTable.Entry(entries.size(), gid, false));
            entries.add(new GidTable.Entry(entries.size(), gid, true));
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
                List.of(new GidTable.Entry(0, LINK_LOCAL, false), new GidTable.Entry(1, IPV4, false)), true);
        assertEquals(version1.routable(IPV4).orElseThrow().index(), 0);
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
    public void ipAddressBecomesItsMappedGid() throws UnknownHostException {
        assertEquals(Gid.of(InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1})), IPV4);
    }
}
