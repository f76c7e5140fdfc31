package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.UcmCodec;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The bytes of a whole ucm exchange, written out from the layout of C's message. The ids are random. */
public class UcmTest extends CmFixture {
    private static final String GID_A = "fe80000000000000 0000000000000001";
    private static final String GID_P = "fe80000000000000 0000000000000002";
    private static final String ENDPOINT_A = "0000 0000 0000000b" + GID_A + "00000002";
    private static final String ENDPOINT_P = "0000 0000 00000016" + GID_P + "00000002";
    private static final String FROM_A = "ffff b0c0 00000007 00000007";
    private static final String FROM_P = "b0c0 ffff 00000007 00000007";
    private static final String ALTERNATES = "00".repeat(56);
    private static final String NO_ID = "00000000";

    /** What C's first connection in a process sends, from a RoCE port that it does not have. */
    private static final String FROM_C =
            "0009 0001 0001 b0c0 00000007 00000007 0003 0000 00000001 00000000 09 0000 00 03 000000" + ENDPOINT_A
                    + "0a00 0000 00000000" + "00".repeat(16) + "00000004" + ALTERNATES + "010203";

    @Override
    CmCodec codec() {
        return new UcmCodec();
    }

    private static byte[] bytes(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    private static byte[] fromC(int offset, String patch) {
        return ByteBuffer.wrap(bytes(FROM_C)).put(offset, bytes(patch)).array();
    }

    private void deliver(byte[] datagram) {
        fabric.deliver(portOf(server), datagram);
    }

    private String idIn(CmOp op) {
        return HexFormat.of().toHexDigits(fabric.first(op).source().id());
    }

    private void assertSent(int index, String... fields) {
        assertEquals(
                HexFormat.of().formatHex(fabric.datagrams.get(index)),
                String.join("", fields).replace(" ", ""));
    }

    @Test
    public void connectsAndDisconnectsWithTheBytesOfC() {
        connect();
        passive.connection.disconnect();
        clock.runDueTasks();
        assertBoth(ESTABLISHED, DISCONNECTED);
        String a = idIn(CmOp.REQ);
        String p = idIn(CmOp.REP);
        String listener = "0a00 0000 00000000" + GID_P + "00000004";
        assertSent(
                0,
                "0009 0001",
                FROM_A,
                "0003 0000",
                a,
                NO_ID,
                "04 0000 00 05 000000",
                ENDPOINT_A,
                listener,
                ALTERNATES,
                "010203");
        assertSent(
                1,
                "0009 0002",
                FROM_P,
                "0005 0000",
                p,
                a,
                "04 0000 00 03 000000",
                ENDPOINT_P,
                ENDPOINT_A,
                ALTERNATES,
                "0405060708");
        assertSent(
                2, "0009 0005", FROM_A, "0000 0000", a, p, "04 0000 00 05 000000", ENDPOINT_A, ENDPOINT_P, ALTERNATES);
        assertSent(
                3, "0009 0006", FROM_P, "0000 0000", p, a, "04 0000 00 03 000000", ENDPOINT_P, ENDPOINT_A, ALTERNATES);
        assertSent(
                4, "0009 0007", FROM_A, "0000 0000", a, p, "04 0000 00 05 000000", ENDPOINT_A, ENDPOINT_P, ALTERNATES);
    }

    @Test
    public void aRejectNamesNoEndpoint() {
        policy = request -> request.reject(QUESTION);
        connect();
        assertEvents(active, PEER_REJECTED);
        String port = "0000 0000 00000000" + GID_P + "00000002";
        assertSent(
                1,
                "0009 0003",
                FROM_P,
                "0003 0000",
                idIn(CmOp.REJ_USER),
                idIn(CmOp.REQ),
                "00".repeat(8),
                port,
                ENDPOINT_A,
                ALTERNATES,
                "010203");
    }

    @Test
    public void noListenerIsReportedWithNoIdsAndTheRequestersType() {
        listener.close();
        connect();
        assertEvents(active, NON_PEER_REJECTED);
        String asked = "0a00 0000 00000000" + GID_P + "00000002";
        assertSent(1, "0009 0004", FROM_P, "0000 0000", NO_ID, NO_ID, "00".repeat(8), asked, ENDPOINT_A, ALTERNATES);
    }

    @Test
    public void theCmRejectOfCIsUnderstoodThoughItsTypeIsWrong() {
        fabric.loseAll(CmOp.REQ);
        connect();
        String asked = "0a00 0000 00000000" + GID_P + "00000004";
        fabric.deliver(
                portOf(client),
                bytes("0009 0004" + FROM_P + "0003" + "00".repeat(18) + asked + ENDPOINT_A + ALTERNATES));
        assertEvents(active, NON_PEER_REJECTED);
    }

    @Test
    public void retransmissionsAreCounted() {
        fabric.loseAll(CmOp.REQ);
        connect();
        clock.advance(300);
        assertEquals(
                fabric.datagrams.stream().map(datagram -> (int) datagram[31]).toList(), List.of(0, 1, 2));
    }

    @Test
    public void servesAsManyReadsAsCWillStart() {
        deliver(bytes(FROM_C));
        assertEquals(passive.params.rdmaReadsIn(), 9);
    }

    @Test
    public void aLaterCProcessMayRepeatTheNumbersOfAnEarlierOne() {
        policy = request -> request.reject(ANSWER);
        deliver(bytes(FROM_C));
        deliver(fromC(31, "01"));
        assertEquals(requests.size(), 1, "a retransmission is a duplicate");
        deliver(bytes(FROM_C));
        assertEquals(requests.size(), 2);
    }

    @Test
    public void aDatagramEndpointIsOfferedAndRefusedWithItsType() {
        policy = CmRequest::refuse;
        deliver(fromC(63, "04"));
        assertEquals(requests.get(0).serviceType(), ServiceType.DATAGRAM);
        assertEquals(fabric.ops(), List.of(CmOp.REJ_CM));
        assertEquals(fabric.datagrams.get(0)[63], 4);
    }

    @DataProvider
    public Object[][] sizes() {
        return new Object[][] {
            {Arrays.copyOf(fromC(2, "0002"), 148), 0},
            {fromC(2, "0005"), 0},
            {fromC(16, "0044"), 3},
            {fromC(16, "0002"), 2},
            {fromC(0, "0006"), 3},
            {fromC(0, "000a"), 3}
        };
    }

    @Test(dataProvider = "sizes")
    public void aStaleSizeOrAnotherVersionIsTolerated(byte[] datagram, int size) {
        assertEquals(codec().decode(datagram).orElseThrow().privateData(), Arrays.copyOf(QUESTION, size));
    }

    @DataProvider
    public Object[][] malformed() {
        byte[] whole = bytes(FROM_C);
        return new Object[][] {
            {Arrays.copyOf(whole, 147)}, {Arrays.copyOf(whole, 217)}, {fromC(0, "0005")}, {fromC(2, "0008")},
            {fromC(32, "06")}, {fromC(8, "01")}, {fromC(12, "01")}, {fromC(40, "01")}
        };
    }

    @Test(dataProvider = "malformed")
    public void malformedBytesAreDropped(byte[] datagram) {
        deliver(datagram);
        assertEquals(requests, List.of());
        assertEquals(fabric.ops(), List.of());
    }

    @Test
    public void theAddressIsThatOfCWithItsGid() {
        assertEquals(server.address().toBytes(), bytes("0a00 0000 00000007" + GID_P + "00000004"));
    }

    @Test
    public void portZeroIsNoQualifier() {
        assertMentions(
                expectThrows(DatException.class, () -> server.listen(65_536, requests::add))
                        .getMessage(),
                65_536);
    }

    @Test
    public void aLargeJobRetransmitsLessOften() {
        open(Map.of("DAPL_NETWORK_NODES", "33"));
        fabric.loseAll(CmOp.REQ);
        connect();
        clock.advance(16_000);
        assertEquals(fabric.times(CmOp.REQ), List.of(0L, 16_000L));
    }
}
