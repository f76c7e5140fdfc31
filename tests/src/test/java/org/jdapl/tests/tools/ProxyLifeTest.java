package org.jdapl.tests.tools;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ReturnType;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A proxy that starts, stops, dies and comes back. */
public final class ProxyLifeTest {
    @DataProvider
    public Object[][] endings() {
        return new Object[][] {{"MSS", true}, {"MFO", true}, {"MXS", false}};
    }

    @Test
    public void withNoProxyAnOpenSaysHowToStartOne() throws IOException {
        try (ProxyRig rig = new ProxyRig();
                ToolThread status = new ToolThread("proxy --status")) {
            assertRefused(ReturnType.PROVIDER_NOT_FOUND, () -> rig.openAs("MSS"), "'jdapl proxy'", rig.socket);
            status.failsWith("no proxy is running");
        }
    }

    @Test
    public void startsOnceForItsOwnUserAndStopsCleanly() throws IOException {
        try (ProxyRig rig = new ProxyRig().start();
                Tool second = new Tool("proxy")) {
            second.failsWith("already running at " + rig.socket);
            assertEquals(Files.getPosixFilePermissions(rig.socket), PosixFilePermissions.fromString("rw-------"));
            Tool.assertContains(rig.status(""), "clients 0");
            rig.proxy.handle().destroy();
            rig.proxy.succeeds();
            assertFalse(Files.exists(rig.socket));
        }
    }

    @Test
    public void filesThatACleanerRemovesComeBack() throws IOException {
        try (ProxyRig rig = new ProxyRig().start();
                InterfaceAdapter before = rig.openAs("MFO")) {
            Path lock = Path.of(rig.socket + ".lock");
            Files.delete(lock);
            Files.delete(rig.socket);
            Waiting.until(
                    "both files are back",
                    () -> Files.exists(lock) && rig.proxy.err().contains("was removed, and has been created again"));
            assertEquals(Files.getPosixFilePermissions(rig.socket), PosixFilePermissions.fromString("rw-------"));
            try (InterfaceAdapter after = rig.openAs("MFO");
                    ToolThread second = new ToolThread("proxy")) {
                new TestEndpoint(before).connect(new TestEndpoint(after));
                second.failsWith("already running");
            }

            rig.pause();
            Files.delete(rig.socket);
            System.setProperty("jdapl.proxy.timeout.ms", "50");
            try (ToolThread second = new ToolThread("proxy")) {
                assertRefused(
                        ReturnType.PROVIDER_NOT_FOUND, () -> rig.openAs("MFO"), "still listens", "has been removed");
                second.failsWith("the socket file has been removed");
            } finally {
                System.clearProperty("jdapl.proxy.timeout.ms");
                rig.resume();
            }
        }
    }

    @Test
    public void leavesAnotherFileAtItsPathAlone() throws IOException, InterruptedException {
        try (ProxyRig rig = new ProxyRig()) {
            Files.writeString(rig.socket, "precious");
            try (ToolThread proxy = new ToolThread("proxy")) {
                proxy.failsWith("no socket");
            }
            assertEquals(Files.readString(rig.socket), "precious");
            Files.delete(rig.socket);
            assertEquals(
                    new ProcessBuilder("mkfifo", rig.socket.toString()).start().waitFor(), 0);
            try (ToolThread proxy = new ToolThread("proxy")) {
                proxy.failsWith("no socket");
            }
            assertFalse(Files.exists(Path.of(rig.socket + ".lock")));
        }
    }

    @Test(groups = Groups.SLOW)
    public void anOpenThatItsEndCutsOffIsNotToldToCloseAnAdapter() throws IOException {
        try (ProxyRig rig = new ProxyRig().start()) {
            rig.pause();
            Background<DatException> open =
                    Background.call(() -> expectThrows(DatException.class, () -> rig.openAs("MFO")));
            Waiting.until(
                    "the open has reached the proxy's socket",
                    () -> Thread.getAllStackTraces().values().stream()
                            .flatMap(Arrays::stream)
                            .anyMatch(frame -> frame.getClassName().endsWith("ProxyRpcClient")
                                    && frame.getMethodName().equals("exchange")));
            rig.proxy.handle().destroyForcibly();
            String message = open.result().getMessage();
            Tool.assertContains(message, "the proxy at " + rig.socket);
            assertFalse(message.contains("close the adapter"), message);
        }
    }

    @Test(dataProvider = "endings", groups = Groups.SLOW)
    public void itsEndBreaksConnectionsAndClientsCanOpenAgain(String locality, boolean killed) throws IOException {
        try (ProxyRig rig = new ProxyRig().start();
                InterfaceAdapter proxied = rig.openAs(locality);
                InterfaceAdapter direct = rig.openAs("HST")) {
            TestEndpoint testEndpoint = new TestEndpoint(proxied);
            TestEndpoint peer = new TestEndpoint(direct);
            testEndpoint.connect(peer);
            Contents.write(testEndpoint.memory(), 0, 100, 1);
            testEndpoint.send(100, 1);
            TestEndpoint asking = testEndpoint.sibling();
            asking.requestAt(peer.servicePoint());
            if (killed) {
                rig.proxy.handle().destroyForcibly();
            } else {
                rig.proxy.handle().destroy();
            }
            rig.proxy.awaitEnd();
            Events.assertFlushed(testEndpoint.awaitEnd(EventType.BROKEN), Operation.SEND, 1);
            asking.expectEnd(EventType.UNREACHABLE);
            peer.expectEnd(EventType.BROKEN, EventType.DISCONNECTED);
            Tool.assertContains(
                    testEndpoint.expectAsync(EventType.ADAPTER_CATASTROPHIC).reason(), "the proxy at " + rig.socket);
            Contents.assertHolds(testEndpoint.memory(), 0, 100, 1);
            assertRefused(ReturnType.ABORT, () -> testEndpoint.zone().allocate(8), "the proxy");
            try (InterfaceAdapter again = rig.start().openAs(locality)) {
                Localities.assertMoveData(new TestEndpoint(again), new TestEndpoint(direct));
            }
        }
    }

    @Test(groups = Groups.SLOW)
    public void clientWithinItsCapsCannotFillItsHeap() throws IOException {
        try (ProxyRig rig = new ProxyRig().start("-Xmx64m");
                InterfaceAdapter greedy = rig.openAs("MFO")) {
            TestEndpoint testEndpoint = new TestEndpoint(greedy);
            assertRefused(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    () -> IntStream.range(0, 1000).forEach(i -> testEndpoint.useDepth(1024)),
                    "the proxy's heap");
            try (InterfaceAdapter first = rig.openAs("MSS");
                    InterfaceAdapter second = rig.openAs("MFO")) {
                Localities.assertMoveData(new TestEndpoint(first), new TestEndpoint(second));
            }
        }
    }

    @Test(groups = Groups.SLOW)
    public void itsDeathFlushesADatagramEndpoint() throws IOException {
        try (ProxyRig rig = new ProxyRig().start();
                InterfaceAdapter adapter = rig.openAs("MFO")) {
            TestEndpoint testEndpoint = new TestEndpoint(adapter);
            Datagrams.use(testEndpoint);
            testEndpoint.receive(100, 1);
            rig.proxy.handle().destroyForcibly();
            testEndpoint.expectFailure(Operation.RECEIVE, 1, CompletionStatus.FLUSHED);
        }
    }

    @Test
    public void clientThatCannotMeetItsAdaptersIsMfo() throws IOException {
        try (ProxyRig rig = new ProxyRig().start()) {
            System.setProperty("jdapl.scif.dir", rig.scratch.directory().toString());
            try (InterfaceAdapter adapter = rig.openAs("MSS")) {
                Localities.assertHas(adapter, "MFO");
            } finally {
                System.clearProperty("jdapl.scif.dir");
            }
        }
    }
}
