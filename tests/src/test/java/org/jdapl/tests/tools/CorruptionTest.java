package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;

import java.io.IOException;
import org.jdapl.tests.support.DapltestLines;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** One wrong bit in a transfer fails the test, and the message names the byte. */
@Test(groups = Groups.SLOW)
public final class CorruptionTest {
    @DataProvider
    public Object[][] faults() {
        return new Object[][] {
            {"dtest -b 40000 -B 10", "postRdmaWrite 10 39999", "the peer's RDMA write: byte 39999"},
            {"dtest -b 4096 -B 10", "postRdmaRead 4 2000", "an RDMA read: byte 2000"},
            {"dtest -b 4096 -B 10", "postSend 60 4095", "a message: byte 4095"},
            {"dtest -w -b 4096 -B 10", "postRdmaWriteWithImmediate 1 30", "the peer's RDMA write: byte 30"},
            {"dtest -W -b 4096 -B 10", "postRdmaWrite 10 7", "a write of the ping-pong: byte 7"},
            {"dtest -W -b 4096 -B 10", "postRdmaWrite 3 4095", "a write of the ping-pong: byte 4095"},
            // The fifth round has random bytes, which only the client can check.
            {"dtest -D -b 4096 -B 5", "postRdmaWrite 5 100", "a write of the ping-pong: byte 100"},
            {"dtest -D -b 4096 -B 5", "postRdmaWrite 2 100", "a write of the ping-pong: byte 100"},
            {"perf --test send-bw --size 4096", "postSend 1 300", "a transfer: byte 300"},
            {"perf --test read-bw --size 4096 --verify", "postRdmaRead 1 300", "a transfer: byte 300"},
            {"perf --test write-lat --size 4096", "postRdmaWrite 1 300", "a transfer: byte 300"},
        };
    }

    @Test(dataProvider = "faults")
    public void theTestFails(String command, String fault, String place) throws IOException {
        try (Scratch scratch = new Scratch();
                Tool server = new Tool(command + ANYWHERE);
                Tool client = new Tool(
                        command + server.clientArguments(), CorruptingProvider.install(scratch.directory(), fault))) {
            String clientErrors = client.fails();
            server.awaitEnd();
            Tool.assertContains(clientErrors + server.err(), "wrong data in " + place + " is ");
        }
    }

    /** Before its first operation, dapltest's client makes four sends and its server three. */
    @DataProvider
    public Object[][] dapltestFaults() {
        return new Object[][] {
            {"client RW", "postRdmaWrite 3", false, true},
            {"client SR", "postSend 9", false, true},
            {"server RR", "postRdmaRead 3", true, true},
            {"server RW", "postRdmaWrite 3", true, false},
            {"server SR", "postSend 10", true, false},
            {"client RR", "postRdmaRead 3", false, false}
        };
    }

    @Test(dataProvider = "dapltestFaults")
    public void dapltestNamesTheByteOnEitherSide(String operation, String fault, boolean inServer, boolean serverChecks)
            throws IOException {
        try (Scratch scratch = new Scratch()) {
            String[] faulty = CorruptingProvider.install(scratch.directory(), fault + " 2002");
            String[] sound = {};
            try (Tool server = new Tool("dapltest -n 0 -D " + DapltestTest.ENTRY, inServer ? faulty : sound);
                    Tool client = new Tool(
                            DapltestTest.clientLine(server, "-T T -i 3 -V " + operation + " 1001 3"),
                            inServer ? sound : faulty)) {
                client.fails();
                DapltestTest.assertPasses(server, DapltestLines.QUIT);
                server.endsWith(serverChecks ? 1 : 0);
                Tool.assertContains(
                        (serverChecks ? server : client).err(),
                        "Validation Error: wrong data in operation 0 (" + operation
                                + " 1001 3) of iteration 2 on data connection 0: byte 2002 is 0x13, not 0x03");
            }
        }
    }
}
