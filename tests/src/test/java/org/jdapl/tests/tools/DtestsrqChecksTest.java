package org.jdapl.tests.tools;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;

import java.util.HexFormat;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.registry.Dat;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What the server of dtestsrq makes of a client's bytes. */
public final class DtestsrqChecksTest {
    private static final int SIZE = 16;
    private static final String SERVER = "dtestsrq -p 0 -t 1 -b " + SIZE;
    private static final HexFormat HEX = HexFormat.of();

    @Test
    public void leftoverMemoryAsFromCIsIgnored() throws InterruptedException {
        try (ToolThread server = new ToolThread(SERVER);
                InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            Endpoint client = connect(adapter, server, "00000000");
            LocalMemoryRegion answer = client.zone().allocate(SIZE, Privilege.LOCAL_WRITE);
            client.postReceive(answer, 0, SIZE, 0);
            send(client, "55ee0102 00000000 00000001 deadbeef");
            assertEquals(
                    client.options()
                            .receiveDispatcher()
                            .await(TIMEOUT)
                            .orElseThrow()
                            .length(),
                    SIZE);
            byte[] header = new byte[12];
            answer.get(0, header);
            assertEquals(HEX.formatHex(header), "aa6a6461" + "00000000" + "00000001");
            client.disconnect();
            server.succeeds();
        }
    }

    @DataProvider
    public Object[][] messages() {
        return new Object[][] {
            {"aa000000 00000000 00000001 00000000", "byte 0 is 0xaa, not 0x55"},
            {"55000000 00000001 00000001 00000000", "byte 7 is 0x01, not 0x00"},
            {"55000000 00000000 00000002 00000000", "byte 11 is 0x02, not 0x01"},
            {"556a6461 00000000 00000001 00000000", "byte 12 is 0x00"},
        };
    }

    @Test(dataProvider = "messages")
    public void aWrongByteIsNamed(String message, String place) throws InterruptedException {
        try (ToolThread server = new ToolThread(SERVER);
                InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            send(connect(adapter, server, "00000000"), message);
            server.failsWith("wrong data in message 1 of connection 0: " + place);
        }
    }

    @DataProvider
    public Object[][] indexes() {
        return new Object[][] {
            {"00000001", "names connection 1,"}, {"ffffffff", "names connection -1,"}, {"00", "sent 1 bytes"}
        };
    }

    @Test(dataProvider = "indexes")
    public void aWrongIndexFailsTheServer(String index, String explanation) {
        try (ToolThread server = new ToolThread(SERVER);
                InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            connect(adapter, server, index);
            server.failsWith(explanation);
        }
    }

    private static Endpoint connect(InterfaceAdapter adapter, ToolThread server, String index) {
        long qualifier = Long.parseLong(server.awaitOutput(DtestsrqTest.READY).group(4));
        Endpoint client = adapter.createProtectionZone().createEndpoint(adapter.createEventDispatcher(4));
        client.connect(IaAddress.of("127.0.0.1"), qualifier, TIMEOUT, HEX.parseHex(index));
        return client;
    }

    private static void send(Endpoint client, String message) throws InterruptedException {
        EventDispatcher events = client.options().connectionDispatcher();
        assertEquals(events.await(TIMEOUT).orElseThrow().type(), EventType.ESTABLISHED);
        LocalMemoryRegion memory = client.zone().allocate(SIZE);
        memory.put(0, HEX.parseHex(message.replace(" ", "")));
        client.postSend(memory, 0, SIZE, 0, CompletionFlags.SUPPRESS);
    }
}
