package org.jdapl.tests.guest;

import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MemoryHandle;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.dat.Capability;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Read-only files in a guest whose Linux is older than 6.2, and so pins no shared mapping that is read-only. */
public final class OldKernelChecks {
    private static final String ENTRY = "ofa-v2-rxe0-1s";
    private static final int LENGTH = 300_000;

    @DataProvider
    public static Object[] devices() {
        return Entries.onePerDevice();
    }

    @Test
    public void kernelIsOld() {
        String release = System.getProperty("os.version");
        assertTrue(release.matches("(5\\.\\d+|6\\.[01])\\..*"), "the guest has Linux " + release);
    }

    @Test(dataProvider = "devices")
    public void partOfAFileIsSentAndRead(String entry) throws IOException {
        try (TestEndpoint owner = SharedAdapters.newTestEndpoint(entry, "local")) {
            Path file = fileOf(owner);
            assertCarries(owner, owner.zone().map(file, 5000, 200_000), 5000);
            if (owner.adapter().attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY)) {
                assertPeerReads(owner, owner.zone().map(file, 4099, 200_000, REMOTE_READ), 4099);
            }
        }
    }

    /** Through the proxy this memory is a file too. */
    @Test(dataProvider = "devices")
    public void allocatedMemoryThatPeersOnlyReadShowsChanges(String entry) {
        try (TestEndpoint owner = SharedAdapters.newTestEndpoint(entry, "local")) {
            LocalMemoryRegion region = owner.zone().allocate(LENGTH, REMOTE_READ);
            Contents.write(region, 0, LENGTH, 7);
            assertPeerReads(owner, region, 7);
        }
    }

    @Test
    public void fileInChunksIsRead() throws IOException {
        try (TestEndpoint owner = SharedAdapters.newTestEndpoint(
                ENTRY, "chunks", Map.of("jdapl.chunk.threshold", "64K", "jdapl.chunk.size", "64K"))) {
            LocalMemoryRegion region = owner.zone().map(fileOf(owner), REMOTE_READ);
            assertTrue(region.remote().chunkCount() > 4);
            assertPeerReads(owner, region, 0);
        }
    }

    @Test
    public void regionIsAReadOnlyCopyThatLeavesNothingBehind() throws IOException {
        try (TestEndpoint owner = SharedAdapters.newTestEndpoint(ENTRY, "local")) {
            Path file = fileOf(owner);
            String pinned = Proc.status("VmPin");
            try (LocalMemoryRegion region = owner.zone().map(file, REMOTE_READ)) {
                assertRefused(PRIVILEGES_VIOLATION, () -> region.putLong(0, 1), "read-only");
                fill(file, 9);
                Contents.assertHolds(region, 0, LENGTH, 0);
                assertEquals(usesOf(file).size(), 1, "mappings and descriptors: " + usesOf(file));
            }
            assertEquals(usesOf(file), List.of());
            assertEquals(Proc.status("VmPin"), pinned);
        }
    }

    @Test
    public void refusalOfAMappedBufferNamesTheKernel() throws IOException {
        try (TestEndpoint owner = SharedAdapters.newTestEndpoint(ENTRY, "local")) {
            Path file = fileOf(owner);
            ByteBuffer buffer = mapReadOnly(file);
            Object[] causes = {file, "Linux 6.2", System.getProperty("os.version"), "ProtectionZone.map"};
            assertRefused(INVALID_PARAMETER, () -> owner.zone().register(buffer, REMOTE_READ), causes);
            assertRefused(
                    INVALID_PARAMETER,
                    () -> owner.zone().createRegistrationCache().acquire(buffer, 0, LENGTH),
                    causes);
        }
    }

    @Test
    public void exposedFileAndBufferShowChanges() throws Exception {
        try (TestEndpoint owner = SharedAdapters.newTestEndpoint(ENTRY, "local");
                Network network = Network.open(ENTRY);
                ChannelListener listener = network.listen(0)) {
            MessageChannel client = network.connect(listener.address(), TIMEOUT);
            MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
            Path file = fileOf(owner);
            List<MemoryHandle> handles = List.of(
                    server.expose(file).handle(),
                    server.expose(mapReadOnly(file)).handle());
            fill(file, 9);
            for (MemoryHandle handle : handles) {
                ByteBuffer target = ByteBuffer.allocate(LENGTH);
                result(client.read(handle, 0, target));
                assertEquals(target.mismatch(contents(9)), -1, "the first wrong byte");
            }
        }
    }

    private static void assertCarries(TestEndpoint owner, LocalMemoryRegion region, long seed) {
        try (TestEndpoint peer = connectedPeer(owner, region.length())) {
            peer.receive(region.length(), 1);
            owner.endpoint().postSend(region, 0, region.length(), 2);
            peer.expectSuccess(RECEIVE, 1, region.length());
            owner.expectSuccess(SEND, 2, region.length());
            Contents.assertHolds(peer.memory(), 0, region.length(), seed);
        }
    }

    private static void assertPeerReads(TestEndpoint owner, LocalMemoryRegion region, long seed) {
        try (TestEndpoint peer = connectedPeer(owner, region.length())) {
            peer.endpoint().postRdmaRead(peer.memory(), 0, region.length(), region.remote(), 0, 1);
            peer.expectSuccess(RDMA_READ, 1, region.length());
            Contents.assertHolds(peer.memory(), 0, region.length(), seed);
        }
    }

    private static TestEndpoint connectedPeer(TestEndpoint owner, long length) {
        TestEndpoint peer = owner.sibling();
        peer.useMemory(MemoryKind.ALLOCATED, length);
        owner.useEndpoint(options -> options.connectionDispatcher(owner.newDispatcher(4)));
        owner.connect(peer);
        return peer;
    }

    private static Path fileOf(TestEndpoint owner) throws IOException {
        Path file = owner.newScratch().file("data", LENGTH);
        fill(file, 0);
        return file;
    }

    /** Writes in place, since a truncation would take the pages out of the file's mappings. */
    private static void fill(Path file, long seed) throws IOException {
        Files.write(file, contents(seed).array(), StandardOpenOption.WRITE);
    }

    private static ByteBuffer contents(long seed) {
        ByteBuffer bytes = ByteBuffer.allocate(LENGTH);
        while (bytes.hasRemaining()) {
            bytes.put(Contents.bytes(Math.min(bytes.remaining(), 50_000), seed + bytes.position()));
        }
        return bytes.flip();
    }

    private static ByteBuffer mapReadOnly(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, LENGTH);
        }
    }

    private static List<String> usesOf(Path file) throws IOException {
        return Stream.concat(Files.readAllLines(Path.of("/proc/self/maps")).stream(), Proc.descriptors().stream())
                .filter(line -> line.contains(file.toString()))
                .toList();
    }
}
