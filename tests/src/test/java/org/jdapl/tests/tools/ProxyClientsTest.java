package org.jdapl.tests.tools;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Counter;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Clients of one proxy: their localities, and what happens when one of them stalls or dies. */
public final class ProxyClientsTest {
    private ProxyRig rig;

    @BeforeClass
    public void startProxy() throws IOException {
        rig = new ProxyRig("client_max_pinned_mb 8", "log_level 2").start();
    }

    @AfterClass(alwaysRun = true)
    public void stopProxy() {
        rig.close();
    }

    @DataProvider
    public Object[][] pairs() {
        return Localities.pairs();
    }

    @DataProvider
    public Object[] proxied() {
        return new Object[] {"MSS", "MFO"};
    }

    @Test(dataProvider = "pairs")
    public void eachPairOfLocalitiesMovesCheckedData(String active, String passive) {
        try (InterfaceAdapter first = rig.openAs(active);
                InterfaceAdapter second = rig.openAs(passive)) {
            Localities.assertHas(first, active);
            Localities.assertHas(second, passive);
            Localities.assertMoveData(new TestEndpoint(first), new TestEndpoint(second));
        }
    }

    @Test
    public void hostNameLeadsToAListenerBehindTheProxy() {
        try (InterfaceAdapter first = rig.openAs("HST");
                InterfaceAdapter second = rig.openAs("MSS")) {
            TestEndpoint active = new TestEndpoint(first);
            TestEndpoint passive = new TestEndpoint(second);
            active.endpoint()
                    .connect(IaAddress.of("localhost"), passive.servicePoint().qualifier(), Waiting.TIMEOUT);
            passive.accept();
            active.expect(EventType.ESTABLISHED);
            MemoryWindow window = active.zone().createMemoryWindow();
            assertRefused(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    () -> active.endpoint()
                            .postBind(
                                    window,
                                    active.memory(),
                                    0,
                                    8,
                                    Set.of(Privilege.REMOTE_READ),
                                    1,
                                    CompletionFlags.DEFAULT),
                    "MSS");
        }
    }

    @Test
    public void withMssTheEndpointHasTheClientsLidAndTheCmTheProxys() {
        try (InterfaceAdapter first = rig.openAs("MSS");
                InterfaceAdapter second = rig.openAs("HST")) {
            TestEndpoint testEndpoint = new TestEndpoint(first);
            testEndpoint.connect(new TestEndpoint(second));
            int own = Datagrams.use(testEndpoint).localAddress().lid();
            assertNotEquals(own, first.address().lid());
            rig.proxy.awaitOutput(Pattern.compile(
                    "REQ from MSS " + Pattern.quote(first.address().toString()) + " .*endpoint at LID " + own + " "));
        }
    }

    @Test
    public void settingsSendAnyEntryThroughTheProxy() {
        Map.of("dapl.mcm.always.proxy", "MSS", "dapl.mcm.mfo", "MFO").forEach((property, locality) -> {
            System.setProperty(property, "1");
            try (InterfaceAdapter adapter = rig.openAs("HST")) {
                Localities.assertHas(adapter, locality);
            } finally {
                System.clearProperty(property);
            }
        });
    }

    @Test
    public void otherConnectionManagersAreProxiedBothWays() {
        try (InterfaceAdapter adapter = rig.open("scm")) {
            assertEquals(adapter.attributes().named().get("JDAPL_LOCALITY"), "MXS");
        }
        assertRefused(ReturnType.MODEL_NOT_SUPPORTED, () -> rig.open("scm-mss"), "MSS", "mcm");
    }

    @Test
    public void badEntriesNameTheirFault() {
        assertRefused(ReturnType.PROVIDER_NOT_FOUND, () -> rig.open("absent"), "in the proxy", "scif7");
        assertRefused(ReturnType.INVALID_PARAMETER, () -> rig.open("misspelt"), "proxy=mxx", "proxy=mxs");
    }

    @Test(dataProvider = "proxied")
    public void pinnedBytesAreCappedForEachClientAndShownInTheStatus(String locality) {
        try (InterfaceAdapter first = rig.openAs(locality);
                InterfaceAdapter second = rig.openAs(locality)) {
            ProtectionZone zone = first.createProtectionZone();
            LocalMemoryRegion region = zone.allocate(6 << 20);
            assertRefused(ReturnType.INSUFFICIENT_RESOURCES, () -> zone.allocate(3 << 20), "client_max_pinned_mb");
            second.createProtectionZone().allocate(3 << 20);
            Tool.assertContains(
                    rig.status(""),
                    "as " + locality + " at " + first.address() + "\n  endpoints 0, regions 1, pinned bytes "
                            + (6 << 20));
            region.close();
            assertEquals(zone.allocate(8 << 20).length(), 8 << 20);
        }
    }

    @Test
    public void statusCountsWhatAClientHasMoved() {
        try (InterfaceAdapter first = rig.openAs("MXS");
                InterfaceAdapter second = rig.openAs("HST")) {
            TestEndpoint active = new TestEndpoint(first);
            TestEndpoint passive = new TestEndpoint(second);
            active.connect(passive);
            passive.receive(100, 1);
            active.send(100, 2);
            active.expectSuccess(Operation.SEND, 2, 100);
            Tool.assertContains(
                    rig.status("--json"),
                    "\"connections\": 1, \"requests\": 1, \"request_bytes\": 100, \"receives\": 0");
        }
    }

    @Test(dataProvider = "proxied", groups = Groups.SLOW)
    public void stalledClientHoldsUpNoOtherAndDeadOneLeavesNothing(String locality) {
        PeerProcess peer = rig.startPeer(Localities.entry(ProxyRig.MCM, locality));
        try (InterfaceAdapter first = rig.openAs("MXS");
                InterfaceAdapter second = rig.openAs("MFO")) {
            TestEndpoint testEndpoint = new TestEndpoint(first);
            testEndpoint.connect(peer);
            long qualifier = peer.qualifier();
            String address = peer.address().toString();
            peer.run(other -> other.receive(8, 1));
            testEndpoint.receive(8, 1);
            peer.pause();
            Localities.assertMoveData(testEndpoint.sibling(), new TestEndpoint(second));
            Tool.assertContains(rig.status(""), address);
            peer.kill();
            Events.assertFlushed(testEndpoint.awaitEnd(EventType.BROKEN, EventType.DISCONNECTED), Operation.RECEIVE, 1);
            Waiting.until("the proxy has forgotten it", () -> !rig.status("").contains(address));
            assertEquals(
                    first.createPublicServicePoint(qualifier, testEndpoint.events())
                            .qualifier(),
                    qualifier);
        } finally {
            peer.kill();
        }
    }

    @Test
    public void blockedSendAndItsFailureHaveTheirCauses() {
        try (InterfaceAdapter first = rig.openAs("MFO");
                InterfaceAdapter second = rig.openAs("MXS")) {
            TestEndpoint sender = new TestEndpoint(first);
            TestEndpoint receiver = new TestEndpoint(second);
            sender.connect(receiver);
            sender.send(100, 1);
            Waiting.until("the send is known to wait", sender.endpoint()::waitsForPeersReceive);

            receiver.receive(64, 2);
            Tool.assertContains(Events.next(receiver.events()).reason(), "100 bytes, and the receive only 64");
            Events.next(sender.events());
            assertFalse(sender.endpoint().waitsForPeersReceive());
        }
    }

    @Test
    public void droppedDatagramsAreCountedWithoutAPoll() {
        try (InterfaceAdapter first = rig.openAs("HST");
                InterfaceAdapter second = rig.openAs("MFO")) {
            TestEndpoint sender = new TestEndpoint(first);
            TestEndpoint receiver = new TestEndpoint(second);
            AddressHandle peer = Datagrams.pair(sender, receiver);
            for (int i = 0; i < 3; i++) {
                Datagrams.send(sender, peer, 8, i);
            }
            Waiting.until(
                    "all three are counted",
                    () -> receiver.endpoint().counters().get(Counter.DROPPED_DATAGRAMS) == 3);
        }
    }

    @Test
    public void idleProxySleeps() {
        try (InterfaceAdapter first = rig.openAs("MSS");
                InterfaceAdapter second = rig.openAs("MFO")) {
            new TestEndpoint(first).connect(new TestEndpoint(second));
            // The JVM has timers of its own, so this looks at the proxy's threads alone.
            Waiting.until("none of its threads wakes for a while", () -> {
                long before = Proc.switchesOf(rig.proxy.handle().pid(), "jdapl");
                LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
                return before > 0
                        && Proc.switchesOf(rig.proxy.handle().pid(), "jdapl") == before
                        && Proc.noneRuns(rig.proxy.handle().pid(), "jdapl");
            });
        }
    }
}
