package org.jdapl.internal.scif;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.SocketNamespace;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.KeyTable;
import org.testng.annotations.Test;

/** Sends seeded, damaged control messages to an adapter. */
public class PeerSocketTest {
    private static final int KEY = 0x1234;
    private static final int[] FILE_SIZES = {0, 1, 4096, 8192, 1 << 20};

    private final Random random = new Random(Long.getLong("jdapl.test.seed", 1));

    @Test
    public void damagedMessagesAtWorstEndTheirOwnSocket() throws InterruptedException, IOException {
        Node adapter = new Node();
        Node goodPeer = new Node();
        try (FileDescriptor doorbellPage = DoorbellPage.createFile()) {
            CmSocket target = adapter.socket(KEY);
            long before = mappings();
            for (int round = 0; round < 300; round++) {
                sendDamagedMessages(adapter, target.queuePair(), doorbellPage);
            }
            assertEquals(mappings(), before, "mappings of memory files");

            goodPeer.socket(KEY).send(adapter.device.address(), target.queuePair(), new byte[] {7});
            Object heard = adapter.next();
            while (heard instanceof FabricAddress) {
                heard = adapter.next();
            }
            assertEquals((byte[]) heard, new byte[] {7});
        } finally {
            goodPeer.close();
            adapter.close();
        }
    }

    private void sendDamagedMessages(Node adapter, int queuePair, FileDescriptor doorbellPage) {
        FileDescriptor descriptor = SeqpacketSocket.create();
        String name =
                '\0' + SocketNamespace.adapterName(adapter.device.address().lid());
        try (SeqpacketSocket socket = new SeqpacketSocket(descriptor, 2 * ControlMessage.BYTES)) {
            assertEquals(SeqpacketSocket.connect(descriptor, SeqpacketSocket.address(name)), 0);
            byte[] open = ControlMessage.open(new FabricAddress(0xc000, new Gid(1, 2)))
                    .bytes();
            socket.send(random.nextInt(8) == 0 ? damaged(open) : open, doorbellPage);
            for (int i = 0; i < 8; i++) {
                try (FileDescriptor file = someFile()) {
                    socket.send(damaged(someMessage(queuePair).bytes()), file);
                }
            }
            // No message is so short, so the adapter hangs up here at the latest.
            socket.send(new byte[1], null);
            for (long start = System.nanoTime(); !socket.hasEnded(); ) {
                assertTrue(System.nanoTime() - start < TimeUnit.SECONDS.toNanos(60), "the adapter did not hang up");
                socket.awaitInput(100);
                SeqpacketSocket.Packet answer = socket.receive();
                if (answer != null) {
                    answer.close();
                }
            }
        }
        // The adapter unmaps after it hangs up, all under the device monitor, for which this call waits.
        assertTrue(((ScifDevice) adapter.device).hasQueuePair(queuePair));
    }

    private ControlMessage someMessage(int queuePair) {
        int key = random.nextInt(4) << KeyTable.GENERATION_BITS;
        return switch (random.nextInt(5)) {
            case 0 -> ControlMessage.connect(random.nextInt(4), queuePair);
            case 1 -> ControlMessage.openUdChannel(random.nextInt(4), queuePair);
            case 2 -> ControlMessage.closeUdChannel(random.nextInt(4));
            case 3 -> ControlMessage.grant(key, 1, random.nextInt(8), 4096, 4096);
            default -> ControlMessage.revoke(key);
        };
    }

    private FileDescriptor someFile() {
        int choice = random.nextInt(FILE_SIZES.length + 1);
        return choice == FILE_SIZES.length ? null : Memfd.createWritable("nonsense", FILE_SIZES[choice]);
    }

    private byte[] damaged(byte[] message) {
        byte[] bytes = Arrays.copyOf(
                message, random.nextInt(20) == 0 ? 1 + random.nextInt(2 * message.length) : message.length);
        for (int changes = random.nextInt(3); changes > 0; changes--) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        return bytes;
    }

    private static long mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("memfd:jdapl-"))
                .count();
    }
}
