package org.jdapl.internal.mcm.wire;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The bytes are written out from the layout of C's {@code dat_mcm_msg}, not captured. */
public class McmCodecTest {
    private static final String GID_A = "fe80000000000000 00000000000000aa";
    private static final String GID_B = "fe80000000000000 00000000000000bb";
    private static final String GID_C = "fe80000000000000 00000000000000cc";
    private static final String REPLY = "0001 0002 b0c0 ffff 00000101 00000202 0003 0a0b0c0d 01020304 04 03 000000 11"
            + "0000 000c 00000012" + GID_C + "00010002"
            + "0000 000a 00000013" + GID_A + "00010002"
            + "0000 000b 00000034" + GID_B + "00010002"
            + "0000 000b 00000034" + GID_B + "00010002"
            + "616263" + "00".repeat(61 + 40 + 8);

    private static final CmPeer SOURCE = new CmPeer(
            at(0xa, 0x101), 45_248, 0x0a0b0c0d, at(0xc, 0x12), 0x13, ServiceType.RELIABLE, Locality.HST, false);
    private static final CmPeer DESTINATION =
            CmPeer.of(at(0xb, 0x202), 65_535, 0x01020304).withEndpoint(0x34);

    private final McmCodec codec = new McmCodec();

    private static QueuePairAddress at(int lid, int queuePair) {
        return new QueuePairAddress(new FabricAddress(lid, new Gid(0xfe80L << 48, lid * 0x11L)), queuePair);
    }

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    private static byte[] replyWith(int offset, String patch) {
        return ByteBuffer.wrap(hex(REPLY)).put(offset, hex(patch)).array();
    }

    @Test
    public void encodesEveryFieldInItsPlace() {
        UdCmMessage reply = new UdCmMessage(CmOp.REP, SOURCE, DESTINATION, new ConnParams(1024, 4), hex("616263"), 0);
        assertEquals(codec.encode(reply), hex(REPLY));
    }

    @Test
    public void decodesEveryField() {
        UdCmMessage reply = codec.decode(hex(REPLY)).orElseThrow();
        assertEquals(reply.op(), CmOp.REP);
        assertEquals(reply.source(), SOURCE);
        assertEquals(reply.destination(), DESTINATION);
        assertEquals(reply.params(), new ConnParams(1024, 4));
        assertEquals(reply.privateData(), hex("616263"));
    }

    @Test
    public void numbersOperationsAsC() {
        List<String> names = new ArrayList<>();
        for (int code = 1; code <= 7; code++) {
            names.add(codec.decode(replyWith(3, "0" + code)).orElseThrow().op().name());
        }
        assertEquals(String.join(" ", names), "REQ REP REJ_USER REJ_CM RTU DREQ DREP");
    }

    @Test
    public void givesAHostDatagramAddress() {
        assertEquals(codec.address(SOURCE).toBytes(), hex("0a00 000a 00000101" + GID_A + "00010004"));
    }

    @Test
    public void carriesTheLocalityInByte25OfEachAddress() {
        Map.of(Locality.HST, 1, Locality.MSS, 2, Locality.MXS, 3, Locality.MFO, 4)
                .forEach((locality, code) -> {
                    CmPeer source = SOURCE.withLocality(locality);
                    assertEquals(codec.address(source).toBytes()[25], code.byteValue());
                    byte[] bytes = codec.encode(
                            new UdCmMessage(CmOp.REQ, source, DESTINATION, ConnParams.NONE, UdCmMessage.NO_DATA, 0));
                    assertEquals(List.of(bytes[32 + 25], bytes[60 + 25]), List.of(code.byteValue(), code.byteValue()));
                    assertEquals(codec.decode(bytes).orElseThrow().source(), source);
                });
    }

    @Test
    public void carriesTheMarkInTheTopBitOfByte26() {
        CmPeer marked = SOURCE.withMark(true);
        assertEquals(codec.address(marked).toBytes(), hex("0a00 000a 00000101" + GID_A + "00018004"));
        assertEquals(codec.decode(replyWith(32 + 26, "80")).orElseThrow().source(), marked);
    }

    @Test
    public void ignoresTheDataSizeOfMessagesWithoutData() {
        assertEquals(codec.decode(replyWith(3, "05")).orElseThrow().privateData().length, 0);
    }

    @Test
    public void takesAddr1WhenAddr2IsEmpty() {
        CmPeer source =
                codec.decode(replyWith(60, "00".repeat(28))).orElseThrow().source();
        assertEquals(source.cmQp(), at(0xc, 0x101));
    }

    @DataProvider
    public Object[][] malformed() {
        return new Object[][] {
            {"empty", new byte[0]},
            {"truncated", Arrays.copyOf(hex(REPLY), 255)},
            {"too long", Arrays.copyOf(hex(REPLY), 257)},
            {"ucm's version", replyWith(0, "0009")},
            {"operation 0", replyWith(2, "0000")},
            {"operation 8", replyWith(2, "0008")},
            {"65 bytes of data", replyWith(16, "0041")},
            {"65535 bytes of data", replyWith(16, "ffff")},
            {"MTU code 6", replyWith(27, "06")},
            {"a wide manager number", replyWith(8, "01")},
            {"a wide endpoint number", replyWith(36, "80")},
        };
    }

    @Test(dataProvider = "malformed")
    public void refusesMalformedBytes(String fault, byte[] datagram) {
        assertTrue(codec.decode(datagram).isEmpty(), fault);
    }
}
