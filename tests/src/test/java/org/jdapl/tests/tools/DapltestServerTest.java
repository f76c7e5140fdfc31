package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.DapltestTest.assertPasses;
import static org.jdapl.tests.tools.DapltestTest.client;
import static org.jdapl.tests.tools.DapltestTest.clientLine;
import static org.jdapl.tests.tools.DapltestTest.qualifierOf;
import static org.jdapl.tests.tools.DapltestTest.server;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.regex.Pattern;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.DapltestLines;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A client that is malformed, too greedy, silent or dead costs dapltest's server only that client. */
public final class DapltestServerTest {
    private static final String GOOD = "-T T -i 2 -V client RW";
    private static final String ENDLESS = " -i 4000000000 ";
    private static final int TRANSACTION = 1;
    private static final int PERFORMANCE = 2;

    /** Each case has a test, the offset of a field in Client_Info (below 0) or in the command, a value, and the cause. */
    private static final Object[][] BAD_FIELDS = {
        {TRANSACTION, -16, 5, "the client has version 5 of dapltest's protocol, not 6"},
        {TRANSACTION, -16, 0x0600_0000, "the client is not little-endian"},
        {TRANSACTION, -12, 0, "the client is not little-endian"},
        {TRANSACTION, -8, 3, "the client asks for test type 3, which is unknown"},
        {TRANSACTION, 264, 0, "the iterations (-i) must be from 1 to 4294967295, not 0"},
        {TRANSACTION, 268, 0, "the threads (-t) must be from 1 to 1024, not 0"},
        {TRANSACTION, 268, -1, "the threads (-t) must be from 1 to 1024, not 4294967295"},
        {TRANSACTION, 272, 1025, "the endpoints of a thread (-w) must be from 1 to 1024, not 1025"},
        {TRANSACTION, 288, 1, "the operations do not end with the three that -V adds"},
        {TRANSACTION, 564, 101, "the number of operations must be from 1 to 100, not 101"},
        {TRANSACTION, 564, 1, "must include a 'client SR' and a 'server SR'"},
        {TRANSACTION, 572, 3, "the kind of operation 3 is unknown"},
        {TRANSACTION, 576, 33, "has 33 segments, but ofa-v2-scif0-m takes at most 32"},
        {TRANSACTION, 580, 0, "a segment size must be from 1 to 2147483647, not 0"},
        {TRANSACTION, 580, 2_000_000, "bytes of buffers, but --max-memory is 1048576"},
        {PERFORMANCE, 536, 0, "the pipeline (-p) must be from 1 to 4294967295, not 0"},
        {PERFORMANCE, 540, 2, "takes RW or RR, not SR"},
        {PERFORMANCE, 544, Integer.MAX_VALUE, "moves at most 2147483648 bytes at a time"},
        {PERFORMANCE, 548, 0, "a number of segments must be from 1"}
    };

    @Test
    public void eachBadFieldIsRefusedWithItsCause() {
        try (ToolThread server = server("--max-memory 1M")) {
            for (Object[] bad : BAD_FIELDS) {
                try (RawClient client = new RawClient(server)) {
                    ByteBuffer answer = client.ask(
                            RawClient.messages((int) bad[0]).putInt(RawClient.offsetOf((int) bad[1]), (int) bad[2]));
                    assertEquals(answer.getInt(0), 0, "the version in the answer to " + bad[3]);
                    assertContains(StandardCharsets.UTF_8.decode(answer).toString(), (String) bad[3]);
                    awaitError(server, (String) bad[3]);
                }
            }
            assertStillServes(server);
        }
    }

    @Test
    public void theServerAnswersRandomFieldsAndGoesOn() {
        Random random = new Random(Long.getLong("jdapl.test.seed", 1));
        int[] fields = {
            -16, -12, -4, 264, 268, 272, 280, 288, 292, 532, 536, 540, 544, 548, 564, 568, 572, 576, 580, 584
        };
        try (ToolThread server = server("--max-memory 1M")) {
            // Fewer than a server takes at a time, since an accepted client that leaves keeps its place for the
            // timeout.
            for (int round = 0; round < 50; round++) {
                ByteBuffer messages = RawClient.messages(1 + random.nextInt(2));
                for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                    messages.putInt(
                            RawClient.offsetOf(fields[random.nextInt(fields.length)]),
                            random.nextInt() >> random.nextInt(32));
                }
                try (RawClient client = new RawClient(server)) {
                    int version = client.ask(messages).getInt(0);
                    assertTrue(version == 0 || version == 6, "the version " + version);
                }
            }
            assertPasses(server, GOOD);
            assertFalse(server.err().contains("java."), server.err());
        }
    }

    @Test
    public void aMessageOfTheWrongLengthDropsTheClient() {
        try (ToolThread server = server("");
                RawClient client = new RawClient(server)) {
            client.control.send(16, 0);
            awaitError(server, "on the control connection, expected a message of 8192 bytes, but got one of 16");
            client.control.awaitEnd(EventType.DISCONNECTED);
            assertStillServes(server);
        }
    }

    @Test
    public void silentClientsHoldUpNoOther() {
        try (ToolThread server = server("--timeout 1h");
                RawClient mute = new RawClient(server);
                RawClient transaction = new RawClient(server);
                RawClient performance = new RawClient(server)) {
            assertEquals(transaction.ask(RawClient.withEndpoints(1024)).getInt(0), 6);
            assertEquals(performance.ask(RawClient.messages(PERFORMANCE)).getInt(0), 6);
            assertPasses(server, GOOD);
            assertPasses(server, "-T P -i 2 RR");
            assertEquals(mute.control.endpoint().state(), EndpointState.CONNECTED);
            assertEquals(server.err(), "");
        }
    }

    @Test
    public void silentClientsAreDroppedAndQuitWaitsForThat() {
        try (ToolThread server = server("--timeout 2");
                RawClient mute = new RawClient(server);
                RawClient absent = new RawClient(server);
                RawClient idle = new RawClient(server);
                RawClient reader = new RawClient(server)) {
            absent.ask(RawClient.withEndpoints(200));
            idle.openData(idle.ask(RawClient.messages(PERFORMANCE)).getInt(8));
            reader.openData(reader.ask(RawClient.messages(PERFORMANCE).putInt(RawClient.offsetOf(540), 0))
                    .getInt(8));
            assertPasses(server, DapltestLines.QUIT);
            server.succeeds();
            assertContains(server.err(), "waiting for an RDMA write from the client");
            assertContains(server.err(), "waiting for Client_Info");
            assertContains(server.err(), "waiting for the client to open a data connection; it has opened 0 of 200");
            assertContains(
                    server.err(),
                    "timed out after 2 s (--timeout), plus 0.02 s for transfers, waiting for the client's final message");
            mute.control.awaitEnd(EventType.DISCONNECTED);
        }
    }

    @Test(groups = Groups.SLOW)
    public void aClientThatWritesOutlastsTheTimeout() {
        try (ToolThread server = server("--timeout 2");
                RawClient writer = new RawClient(server);
                RawClient idle = new RawClient(server)) {
            TestEndpoint data =
                    writer.openData(writer.ask(RawClient.messages(PERFORMANCE)).getInt(8));
            data.expectSuccess(Operation.RECEIVE, 0, 12);
            ByteBuffer record = data.memory().view(0, 12).order(ByteOrder.LITTLE_ENDIAN);
            RemoteRegion target = RemoteRegion.of(record.getLong(4), 16, record.getInt(0));
            idle.openData(idle.ask(RawClient.messages(PERFORMANCE)).getInt(8));
            Waiting.until("the client that came later, and does not write, is dropped", () -> {
                data.endpoint().postRdmaWrite(data.memory(), 0, 16, target, 0, 1);
                data.expectSuccess(Operation.RDMA_WRITE, 1, 16);
                return !server.err().isEmpty();
            });
            data.send(12, 2);
            data.expectSuccess(Operation.SEND, 2, 12);
            data.endpoint().disconnect();
            server.awaitOutput(Pattern.compile("Finished performance test"));
        }
    }

    @Test
    public void aClientThatLeavesBetweenItsConnectionsIsDroppedAtOnce() {
        try (ToolThread server = server("--timeout 1h");
                RawClient client = new RawClient(server)) {
            TestEndpoint first =
                    client.openData(client.ask(RawClient.withEndpoints(2)).getInt(8));
            first.send(1200, 1);
            Events.next(first.events());
            Events.next(first.events());
            first.close();
            awaitError(server, "data connection 0 ended before the opening of data connection 1");
        }
    }

    @Test(groups = Groups.SLOW)
    public void twoOfTheWidestTestsFitAndNoFurtherOne() {
        try (ToolThread server = server("--timeout 1h");
                RawClient first = new RawClient(server);
                RawClient second = new RawClient(server)) {
            assertEquals(first.ask(RawClient.withEndpoints(1024)).getInt(0), 6);
            assertEquals(second.ask(RawClient.withEndpoints(1024)).getInt(0), 6);
            try (ToolThread third = client(server, GOOD)) {
                third.failsWith("other clients are using 2048 of the server's 2048");
            }
            assertPasses(server, DapltestLines.QUIT);
            server.awaitOutput(Pattern.compile("waiting for the end of 2 client"));
        }
    }

    @Test(groups = Groups.SLOW)
    public void aFullServerSaysSoAndTakesAClientOnceItHasRoom() {
        try (ToolThread server = server("--timeout 1h");
                TestEndpoint crowd = TestEndpoint.open(DapltestTest.ENTRY)) {
            for (int place = 0; place < 63; place++) {
                RawClient.connect(crowd.sibling(), qualifierOf(server));
            }
            RawClient.connect(crowd, qualifierOf(server));
            try (ToolThread rejected = client(server, GOOD + " --timeout 1")) {
                rejected.failsWith("the server may have too many clients");
            }
            assertEquals(
                    server.err(),
                    "jdapl dapltest: the server has 64 clients, which is its limit, and rejects others until one has ended\n");
            crowd.endpoint().close();
            assertPasses(server, GOOD);
        }
    }

    @Test
    public void clientsShareTheMemoryAndGiveItBack() {
        String large = "-T P -i 1 RW 600K";
        try (ToolThread server = server("--max-memory 1M")) {
            try (RawClient holder = new RawClient(server)) {
                holder.openData(holder.ask(RawClient.messages(PERFORMANCE).putInt(RawClient.offsetOf(544), 300 << 10))
                        .getInt(8));
                try (ToolThread refused = client(server, large)) {
                    refused.failsWith("the server refuses the test: the test needs 614400 bytes of buffers,"
                            + " but other clients leave only 434176 bytes of the server's --max-memory");
                }
            }
            awaitError(server, "the data connection ended before the client's final message");
            assertPasses(server, large);
        }
    }

    @Test
    public void dataQualifiersFollowTheServersAndPassOverThoseInUse() {
        try (TestEndpoint other = TestEndpoint.open(DapltestTest.ENTRY)) {
            long qualifier = other.servicePoint().qualifier() - 2;
            try (ToolThread server = new ToolThread("dapltest -D " + DapltestTest.ENTRY + " -n " + qualifier);
                    RawClient client = new RawClient(server)) {
                ByteBuffer twoReserved = RawClient.withEndpoints(2).putInt(RawClient.offsetOf(280), 1);
                assertEquals(client.ask(twoReserved).getInt(8), qualifier + 3);
                client.openData(qualifier + 3);
            }
        }
    }

    @DataProvider
    public Object[][] deaths() {
        return new Object[][] {
            {"-T T -t 2 -w 2 -V" + ENDLESS + "client RW server RR"},
            {"-T T -P" + ENDLESS + "client SR server SR"},
            {"-T P" + ENDLESS + "RR"}
        };
    }

    @Test(dataProvider = "deaths", groups = Groups.SLOW)
    public void aKilledClientCostsOnlyItself(String line) throws IOException {
        try (ToolThread server = server("-d");
                Tool client = new Tool(clientLine(server, line))) {
            server.awaitOutput(Pattern.compile("Begin"));
            client.handle().destroyForcibly();
            awaitError(server, "");
            assertStillServes(server);
        }
    }

    @Test(dataProvider = "deaths", groups = Groups.SLOW)
    public void aClientFailsWhenItsServerIsKilled(String line) throws IOException {
        try (Tool server = new Tool("dapltest -n 0 -d -D " + DapltestTest.ENTRY);
                ToolThread client = client(server, line)) {
            server.awaitOutput(Pattern.compile("Begin"));
            server.handle().destroyForcibly();
            client.failsWith("data connection");
            assertFalse(client.out().contains("Total"), client.out());
        }
    }

    private static void awaitError(ToolRun server, String cause) {
        server.awaitOutput(Pattern.compile("Error with the client at .*" + Pattern.quote(cause)));
    }

    private static void assertStillServes(ToolRun server) {
        assertPasses(server, GOOD);
        assertPasses(server, DapltestLines.QUIT);
        server.succeeds();
    }

    /** A client whose bytes are laid out here, by C's offsets and not by the command's own classes. */
    private static final class RawClient implements AutoCloseable {
        private static final int MESSAGE = 8192;
        private static final int INFO_BYTES = 16;

        final TestEndpoint control = TestEndpoint.open(DapltestTest.ENTRY);

        RawClient(ToolRun server) {
            control.useMemory(MemoryKind.ALLOCATED, 3 * MESSAGE);
            control.endpoint().postReceive(control.memory(), 2 * MESSAGE, MESSAGE, 0);
            connect(control, qualifierOf(server));
        }

        /** Returns Client_Info and then the command, for 'client SR 8 server SR 8' or for 'RW 8 2'. */
        static ByteBuffer messages(int test) {
            ByteBuffer messages = ByteBuffer.allocate(2 * MESSAGE).order(ByteOrder.LITTLE_ENDIAN);
            messages.asIntBuffer().put(new int[] {6, 1, test, 1});
            IntBuffer command = messages.slice(MESSAGE, MESSAGE)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asIntBuffer();
            if (test == TRANSACTION) {
                command.put(264 / 4, new int[] {1, 1, 1}).put(564 / 4, new int[] {2, 0, 2, 1, 8, 0, 1, 2, 1, 8, 0});
            } else {
                command.put(532 / 4, new int[] {1, -1, 1, 8, 2});
            }
            return messages;
        }

        static ByteBuffer withEndpoints(int endpoints) {
            return messages(TRANSACTION).putInt(offsetOf(272), endpoints);
        }

        static int offsetOf(int field) {
            return field + (field < 0 ? INFO_BYTES : MESSAGE);
        }

        /** Returns Server_Info. */
        ByteBuffer ask(ByteBuffer messages) {
            control.memory().put(0, messages);
            control.endpoint().postSend(control.memory(), 0, MESSAGE, 1);
            control.endpoint().postSend(control.memory(), MESSAGE, MESSAGE, 2);
            assertEquals(
                    control.awaitEnd(EventType.DISCONNECTED).stream()
                            .mapToLong(Event::length)
                            .sum(),
                    3 * MESSAGE);
            return control.memory().view(2 * MESSAGE, MESSAGE).order(ByteOrder.LITTLE_ENDIAN);
        }

        TestEndpoint openData(long qualifier) {
            TestEndpoint data = control.sibling();
            data.receive(1200, 0);
            connect(data, qualifier);
            return data;
        }

        @Override
        public void close() {
            control.close();
        }

        static void connect(TestEndpoint from, long qualifier) {
            from.endpoint().connect(IaAddress.of("localhost"), qualifier, Waiting.TIMEOUT);
            from.expect(EventType.ESTABLISHED);
        }
    }
}
