package org.jdapl.tests;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.PeerLostException;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** The examples run as their reader would run them. */
public final class ExampleTest {
    private static final String ENTRY = "ofa-v2-scif0-m";
    private static final Path EXAMPLE = Path.of("..", "examples", "Hello.java");

    @Test
    public void examplePrintsItsOwnLinesAndNothingElse() throws IOException, InterruptedException {
        try (Scratch scratch = new Scratch()) {
            Path output = scratch.directory().resolve("output");
            ProcessBuilder command =
                    Jvm.command(EXAMPLE.toString()).redirectErrorStream(true).redirectOutput(output.toFile());
            // The example's qualifier is fixed, and this directory keeps it apart from other runs.
            command.environment().put("JDAPL_SCIF_DIR", scratch.directory().toString());
            Process example = command.start();
            try {
                assertTrue(example.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS), "it did not end");
            } finally {
                example.destroyForcibly();
            }
            assertEquals(Files.readString(output), "Hello over RDMA\n");
            assertEquals(example.exitValue(), 0);
        }
    }

    @Test(groups = Groups.SLOW)
    public void mappedFileReachesAnotherProcess() throws IOException, InterruptedException {
        try (Scratch scratch = new Scratch()) {
            byte[] contents = new byte[9_000_001];
            new Random(1).nextBytes(contents);
            Path original = Files.write(scratch.directory().resolve("original"), contents);
            Path copy = scratch.directory().resolve("copy");
            CRC32C checksum = new CRC32C();
            checksum.update(contents);
            String summary = String.format("9000001 bytes, checksum %08x", checksum.getValue());
            try (Example receiver = new Example("SendFile", "receive", ENTRY, copy.toString())) {
                String[] place = receiver.nextLine().split(" ", -1);
                try (Example sender = new Example("SendFile", "send", ENTRY, original.toString(), place[0], place[1])) {
                    assertEquals(sender.succeeds(), List.of("sent " + summary));
                    assertEquals(receiver.succeeds(), List.of("received " + summary));
                }
            }
            assertEquals(Files.mismatch(original, copy), -1);
        }
    }

    @Test(groups = Groups.SLOW)
    public void processesFindEachOtherAndReadTheirNeighbours() throws IOException, InterruptedException {
        try (Example root = new Example("Ring", ENTRY, "3", "0")) {
            String uri = root.nextLine();
            try (Example first = new Example("Ring", ENTRY, "3", "1", uri);
                    Example second = new Example("Ring", ENTRY, "3", "2", uri)) {
                assertEquals(root.succeeds(), List.of("rank-0 read: hello from rank-1"));
                assertEquals(first.succeeds(), List.of("rank-1 read: hello from rank-2"));
                assertEquals(second.succeeds(), List.of("rank-2 read: hello from rank-0"));
            }
        }
    }

    @Test(groups = Groups.SLOW)
    public void storeKeepsWhatOtherProcessesPut() throws IOException, InterruptedException {
        try (Example server = new Example("KeyValueStore", ENTRY, "serve")) {
            String place = ENTRY + " " + server.nextLine();
            // The two keys have one hash code.
            assertEquals(outputOf("KeyValueStore", place + " put Aa first"), List.of("stored"));
            assertEquals(outputOf("KeyValueStore", place + " get BB"), List.of("absent"));
            assertEquals(outputOf("KeyValueStore", place + " put BB second"), List.of("stored"));
            assertEquals(outputOf("KeyValueStore", place + " get BB"), List.of("second"));
            assertEquals(outputOf("KeyValueStore", place + " get Aa"), List.of("first"));
        }
    }

    @Test(groups = Groups.SLOW)
    public void portOfACProgramConnectsWritesAndFreesAll() throws IOException, InterruptedException {
        try (Example server = new Example("PortedFromC", ENTRY)) {
            assertEquals(outputOf("PortedFromC", ENTRY + " " + server.nextLine() + " hello"), List.of("sent"));
            assertEquals(server.succeeds(), List.of("received: hello"));
        }
    }

    @Test(groups = Groups.SLOW)
    public void rpcClientOutlivesItsServer() throws IOException, InterruptedException {
        String port;
        try (Network network = Network.open(ENTRY)) {
            port = String.valueOf(network.listen(0).port());
        }
        try (Example client = new Example("Rpc", ENTRY, "localhost:" + port)) {
            for (int number = 3; number <= 5; number++) {
                // The question is asked while no server runs, and closing an example kills it.
                client.type(String.valueOf(number));
                try (Example server = new Example("Rpc", ENTRY, port)) {
                    assertEquals(client.nextLine(), String.valueOf(number * number));
                    client.type("-12");
                    assertEquals(client.nextLine(), "144");
                }
            }
            client.endInput();
            assertEquals(client.succeeds(), List.of());
        }
    }

    @Test(groups = Groups.SLOW)
    public void pipelinedClientMatchesRepliesThatWereUnreadAtAGap() throws IOException, InterruptedException {
        int count = 800;
        try (Network network = Network.open(ENTRY)) {
            ChannelListener listener = network.listen(0);
            try (Example client = new Example("PipelinedClient", listener.address(), String.valueOf(count))) {
                // Each connection answers some of the 16 requests that are outstanding, and then ends.
                int replies = 8;
                for (int answered = 0; answered < count; answered += replies) {
                    MessageChannel channel = listener.accept(TIMEOUT).orElseThrow();
                    for (int i = 0; i < replies; i++) {
                        assertTrue(channel.send(channel.receive(TIMEOUT).orElseThrow(), TIMEOUT));
                    }
                    if (answered + replies < count) {
                        channel.abort();
                    }
                }
                assertEquals(
                        client.succeeds(),
                        IntStream.rangeClosed(1, count)
                                .mapToObj(n -> n + " -> " + n)
                                .toList());
            }
        }
    }

    @Test(groups = Groups.SLOW)
    public void selectorServerKeepsItsRepliesInOrderAndOutlivesItsClients() throws IOException, InterruptedException {
        try (Example server = new Example("SelectorServer", "0");
                Network network = Network.open(ENTRY)) {
            String address = server.nextLine();
            MessageChannel leaver = network.connect(address, TIMEOUT);
            sendUntilFull(leaver);
            leaver.abort();
            MessageChannel tooLong = network.connect(address, TIMEOUT);
            assertTrue(tooLong.send(new byte[tooLong.maxTrySendSize() + 1], TIMEOUT));
            expectThrows(PeerLostException.class, () -> tooLong.receive(TIMEOUT));

            MessageChannel slow = network.connect(address, TIMEOUT);
            int count = sendUntilFull(slow);
            for (int number = 0; number < count; number++) {
                assertEquals(slow.receive(TIMEOUT).orElseThrow().getInt(), number);
            }
        }
    }

    @Test
    public void rpcExampleIsShort() throws IOException {
        int lines = Files.readAllLines(EXAMPLE.resolveSibling("Rpc.java")).size();
        assertTrue(lines < 40, "it has " + lines + " lines");
    }

    @Test(groups = Groups.SLOW)
    public void blocksThatOneClientWritesReachTheFileAndTheNextClient() throws IOException, InterruptedException {
        try (Scratch scratch = new Scratch()) {
            Path disk = scratch.file("disk", 1 << 20);
            try (Example server = new Example("BlockServer", ENTRY, "serve", disk.toString())) {
                String address = server.nextLine();
                assertEquals(outputOf("BlockServer", ENTRY + " write " + address + " 7 seventh"), List.of("written"));
                assertEquals(outputOf("BlockServer", ENTRY + " read " + address + " 7"), List.of("seventh"));
            }
            assertEquals(new String(Files.readAllBytes(disk), 7 * 4096, 7, StandardCharsets.UTF_8), "seventh");
        }
    }

    @Test(groups = Groups.SLOW)
    public void datItselfSendsOneMessage() throws IOException, InterruptedException {
        try (Example example = new Example("HelloDat")) {
            assertEquals(example.succeeds(), List.of("ESTABLISHED", "ESTABLISHED", "Hello over RDMA"));
        }
    }

    /** Sends more than the replies' ring holds, and then as much as fits. Returns the number of messages. */
    private static int sendUntilFull(MessageChannel channel) throws IOException, InterruptedException {
        ByteBuffer message = ByteBuffer.allocate(200_000);
        int count = 0;
        while (channel.send(message.putInt(0, count), count < 7 ? TIMEOUT : Duration.ZERO)) {
            count++;
        }
        assertTrue(count >= 7, "only " + count + " messages were taken");
        return count;
    }

    private static List<String> outputOf(String name, String arguments) throws IOException, InterruptedException {
        try (Example example = new Example(name, arguments.split(" ", -1))) {
            return example.succeeds();
        }
    }
}
