package org.jdapl.internal.scif;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.QualifierDirectory.Claim;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Socket files in {@code JDAPL_SCIF_DIR}, with a lock that is held and a cleaner that removes them. */
@Test(timeOut = 60_000)
public class DirectoryTest {
    private static final int PORT = 4711;
    private static final int LOCK_EX = 2;
    private static final IaAddress HOLDER = IaAddress.of("ib:1:2:fe800000000000000000000000000001:00000000");

    private final List<Node> nodes = new ArrayList<>();
    private Path directory;
    private Path portFile;

    @BeforeMethod
    public void create() throws IOException {
        directory = Files.createTempDirectory("jdapl");
        portFile = directory.resolve("jdapl-scif0-port-" + PORT);
    }

    @AfterMethod
    public void delete() throws IOException {
        nodes.forEach(Node::close);
        nodes.clear();
        removeFiles();
        Files.delete(directory);
    }

    public void heldLockDelaysNoOpenAndNoClaimOfAFreePort() throws Exception {
        leaveDeadFile();
        try (FileDescriptor unused = lock()) {
            Claim claim = open().claim(PORT + 1, HOLDER);
            assertTrue(claim.bound().isDone());
            assertEquals(open().lookUp(PORT + 1).get(), Optional.of(HOLDER));
            claim.release();
            assertTrue(Files.exists(portFile), "a dead file is removed only under the lock");
        }
        open();
        assertFalse(Files.exists(portFile));
    }

    public void claimOfADeadFileGoesOnOnceTheLockIsFree() throws Exception {
        QualifierDirectory ports = open();
        leaveDeadFile();
        Claim claim;
        try (FileDescriptor unused = lock()) {
            Claim abandoned = ports.claim(PORT, HOLDER);
            abandoned.release();
            assertTrue(abandoned.bound().isCompletedExceptionally());
            claim = ports.claim(PORT, HOLDER);
        }
        claim.bound().get();
        assertEquals(ports.lookUp(PORT).get(), Optional.of(HOLDER));
        claim.release();
        assertFalse(Files.exists(portFile));
    }

    public void claimOfADeadFileFailsIfTheLockStaysHeld() {
        QualifierDirectory ports = open();
        leaveDeadFile();
        try (FileDescriptor unused = lock()) {
            Claim claim = ports.claim(PORT, HOLDER);
            DatException failure = (DatException)
                    expectThrows(ExecutionException.class, claim.bound()::get).getCause();
            claim.release();
            assertEquals(failure.type(), ReturnType.CONN_QUAL_IN_USE);
            assertTrue(failure.getMessage().matches(".*" + directory + ".*lock.*"), failure.getMessage());
        }
    }

    public void removedFilesComeBack() throws Exception {
        Claim claim = open().claim(PORT, HOLDER);
        Node server = nodes.get(0);
        removeFiles();
        Path lidFile =
                directory.resolve("jdapl-scif0-lid-" + server.device.address().lid());
        assertTrue(Backoff.until(() -> Files.exists(portFile) && Files.exists(lidFile), SECONDS.toNanos(30)));
        // This takes the device monitor, so the new sockets listen afterwards.
        CmSocket to = server.socket(1);

        assertEquals(open().lookUp(PORT).get(), Optional.of(HOLDER));
        nodes.get(1).socket(1).send(server.device.address(), to.queuePair(), new byte[] {3});
        assertEquals((byte[]) server.next(), new byte[] {3});
        claim.release();
        assertFalse(Files.exists(portFile));
    }

    public void releaseLeavesAFileThatHasReplacedItsOwn() throws Exception {
        Claim claim = open().claim(PORT, HOLDER);
        Files.move(Files.createFile(directory.resolve("other")), portFile, StandardCopyOption.ATOMIC_MOVE);
        claim.release();
        assertTrue(Files.exists(portFile));
    }

    public void absenceNamesTheDirectory() throws Exception {
        assertEquals(open().describe(), "in the directory " + directory + " (JDAPL_SCIF_DIR)");
        Node node = nodes.get(0);
        try (MutePeer elsewhere = new MutePeer()) {
            node.socket(1).send(elsewhere.address, 2, new byte[1]);
            assertEquals(node.next(), elsewhere.address);
            assertTrue(node.lossReason.contains(directory.toString()), node.lossReason);
        }
    }

    private QualifierDirectory open() {
        nodes.add(new Node(Map.of("JDAPL_SCIF_DIR", directory.toString())));
        return nodes.get(nodes.size() - 1).device.directory().orElseThrow();
    }

    private FileDescriptor lock() {
        FileDescriptor lock = FileDescriptor.open(directory, Libc.O_RDONLY);
        assertEquals(Libc.get().flock(lock.number(), LOCK_EX), 0);
        return lock;
    }

    private void leaveDeadFile() {
        try (FileDescriptor socket = SeqpacketSocket.create()) {
            byte[] address = SeqpacketSocket.address(portFile.toString());
            assertEquals(Libc.get().bind(socket.number(), address, address.length), 0);
        }
    }

    private void removeFiles() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
    }
}
