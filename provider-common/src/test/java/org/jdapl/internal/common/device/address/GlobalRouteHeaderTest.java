package org.jdapl.internal.common.device.address;

import static org.testng.Assert.assertEquals;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import org.jdapl.internal.common.buffer.RawMemory;
import org.testng.annotations.Test;

/** Finding a datagram's sender in each kind of route header. */
public final class GlobalRouteHeaderTest {
    /** From 192.0.2.1 to 192.0.2.2, with its checksum. */
    private static final String IPV4 = "45000054000040004011b695c0000201c0000202";

    private static final String LIKE_IPV6 = "60" + "00".repeat(19);

    @Test
    public void globalHeaderNamesItsSource() {
        Gid source = new Gid(Gid.LINK_LOCAL_PREFIX, 7);
        GlobalRouteHeader header = new GlobalRouteHeader();
        GlobalRouteHeader.write(header.address(), source, new Gid(Gid.LINK_LOCAL_PREFIX, 8));
        assertEquals(senderIn(header), source);
    }

    @Test
    public void ipv4HeaderCountsWhateverIsInFrontOfIt() throws UnknownHostException {
        Gid source = Gid.of(InetAddress.getByName("192.0.2.1"));
        assertEquals(senderIn(headerOf("00".repeat(20) + IPV4)), source);
        assertEquals(senderIn(headerOf(LIKE_IPV6 + IPV4)), source);
    }

    @Test
    public void gidThatLooksLikeIpv4FailsTheChecksum() {
        Gid source = new Gid(Gid.LINK_LOCAL_PREFIX, 0x4500_0001L);
        GlobalRouteHeader header = new GlobalRouteHeader();
        GlobalRouteHeader.write(header.address(), source, new Gid(Gid.LINK_LOCAL_PREFIX, 8));
        assertEquals(senderIn(header), source);
    }

    private static GlobalRouteHeader headerOf(String hex) {
        GlobalRouteHeader header = new GlobalRouteHeader();
        byte[] bytes = HexFormat.of().parseHex(hex);
        for (int i = 0; i < bytes.length; i++) {
            RawMemory.putByte(header.address() + i, bytes[i]);
        }
        return header;
    }

    private static Gid senderIn(GlobalRouteHeader header) {
        DatagramSource source = new DatagramSource();
        header.readSource(source, 1, 0);
        return source.port().gid();
    }
}
