package org.jdapl.tests.conformance.adapter;

import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Starting processes during traffic harms nothing, and hands them nothing. */
public final class ChildProcessTest extends OneProcessCase {
    private static final int CHILDREN = 5;
    private static final int CLOSE_ON_EXEC = 0x80000;

    @Factory(dataProvider = "devices")
    public ChildProcessTest(String entry) {
        super(entry);
    }

    @Test
    public void trafficGoesOnAndChildrenGetNoDescriptor() {
        exchangeWhileStartingChildren(local, remote);
    }

    /** Unlike the JDK's usual way to start a process, fork copies the address space. */
    @Test
    public void soItDoesWithFork() {
        PeerProcess process =
                PeerProcess.start(entry, Map.of(), List.of(), List.of("-Djdk.lang.Process.launchMechanism=FORK"));
        try {
            process.run(testEndpoint -> exchangeWhileStartingChildren(testEndpoint, testEndpoint.sibling()));
        } finally {
            process.kill();
        }
    }

    /** The JDK closes all descriptors in its children, but native code that starts a child relies on this flag. */
    @Test
    public void descriptorsCloseOnExec() throws IOException {
        local.connect(remote);
        assertConnectionWorks();
        local.newNotificationObject(local.events()).fileDescriptor();
        List<String> checked = new ArrayList<>();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    String target = Files.readSymbolicLink(descriptor).toString();
                    String info = Files.readString(Path.of("/proc/self/fdinfo").resolve(descriptor.getFileName()));
                    if (target.matches("/memfd:.*|/dev/infiniband/.*|anon_inode:.infinibandevent.")) {
                        checked.add(target);
                        assertNotEquals(
                                Integer.parseInt(info.replaceAll("(?s).*flags:\\s*(\\d+).*", "$1"), 8) & CLOSE_ON_EXEC,
                                0,
                                target);
                    }
                } catch (NoSuchFileException expected) {
                    // The descriptor has been closed since the listing.
                }
            }
        }
        assertFalse(checked.isEmpty());
    }

    private static void exchangeWhileStartingChildren(TestEndpoint client, TestEndpoint server) {
        client.useMemory(MemoryKind.REGISTERED, TestEndpoint.MEMORY);
        server.useTarget(MemoryKind.REGISTERED, TestEndpoint.MEMORY);
        client.connect(server);
        AtomicInteger started = new AtomicInteger();
        Background<Void> starter = Background.call(() -> {
            try {
                for (; started.get() < CHILDREN; started.incrementAndGet()) {
                    Process child = new ProcessBuilder("ls", "/proc/self/fd").start();
                    // The fourth descriptor is that of the listing itself.
                    assertEquals(
                            new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8), "0\n1\n2\n3\n");
                    assertEquals(child.waitFor(), 0);
                }
            } finally {
                started.set(CHILDREN);
            }
            return null;
        });
        for (int round = 0, after = 0; after < 3; round++, after += started.get() == CHILDREN ? 1 : 0) {
            Contents.write(client.memory(), 0, TestEndpoint.MEMORY, round);
            server.receive(100, round);
            client.endpoint()
                    .postRdmaWrite(client.memory(), 100, 5000, server.memory().remote(), 100, round);
            client.send(100, round);
            client.expectSuccess(RDMA_WRITE, round, 5000);
            client.expectSuccess(SEND, round, 100);
            server.expectSuccess(RECEIVE, round, 100);
            Contents.assertHolds(server.memory(), 0, 5100, round);
        }
        starter.result();
    }
}
