package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.TabularData;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.config.Log;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** JMX and Flight Recorder, each in a JVM of its own. */
public final class ObservabilityTest {
    private static final String ENTRY = "ofa-v2-scif0-m";

    @Test
    public void jmxShowsEachOpenAdapter() {
        inChild(Map.of(), testEndpoint -> {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            ObjectName own = adapters().iterator().next();
            try (TestEndpoint remote = TestEndpoint.open(ENTRY)) {
                assertEquals(adapters().size(), 2);
                testEndpoint.connect(remote);
                remote.receive(8, 1);
                testEndpoint.send(8, 2);
                testEndpoint.expectSuccess(Operation.SEND, 2, 8);
                assertEquals(server.getAttribute(own, "Entry"), ENTRY);
                assertEquals(server.getAttribute(own, "SendBytes"), 8L);
                assertEquals(server.getAttribute(own, "OpenEndpoints"), 1L);
                String objects = Arrays.toString((String[]) server.getAttribute(own, "Objects"));
                assertTrue(
                        objects.contains(testEndpoint.endpoint() + ": CONNECTED, peer "
                                + testEndpoint.endpoint().remoteAddress().orElseThrow()),
                        objects);
                for (var attribute : server.getMBeanInfo(own).getAttributes()) {
                    assertNotNull(server.getAttribute(own, attribute.getName()));
                }
            }
            assertEquals(adapters(), Set.of(own));
        });
    }

    @Test
    public void jmxShowsEachEndpointsNamePeerAndQueueLevels() {
        inChild(Map.of(), testEndpoint -> {
            TestEndpoint other = testEndpoint.sibling();
            testEndpoint.useDepth(7).setName("a,b=\"*\"\n${env:HOME}");
            testEndpoint.connect(other);
            testEndpoint.receive(8, 1);
            testEndpoint.receive(8, 2);
            // This send stays outstanding, since the other side has no receive.
            testEndpoint.send(8, 3);
            testEndpoint.sibling().endpoint().close();

            TabularData table = (TabularData) ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(adapters().iterator().next(), "Endpoints");
            assertEquals(table.size(), 2);
            String[] items = {
                "name", "state", "peer", "outstandingRequests", "requestDepth", "outstandingReceives", "receiveDepth"
            };
            String peer = testEndpoint.endpoint().remoteAddress().orElseThrow().toString();
            assertEquals(
                    List.of(table.get(new Object[] {testEndpoint.endpoint().toString()})
                            .getAll(items)),
                    List.of("a,b=\"*\"\\" + "u000a${env:HOME}", "CONNECTED", peer, 1, 7, 2, 7));
            assertEquals(table.get(new Object[] {other.endpoint().toString()}).get("name"), "");
        });
    }

    @Test
    public void jmxQuotesAnEntryThatLooksLikeItsSyntax() {
        inChild(Map.of(), testEndpoint -> {
            String name = "a,type=b:*";
            Path file = Files.writeString(
                    testEndpoint.newScratch().directory().resolve("dat.conf"),
                    name + " u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 \"scif0 1\"");
            testEndpoint.own(Registry.load(file).open(name));
            assertEquals(
                    ManagementFactory.getPlatformMBeanServer()
                            .queryNames(
                                    new ObjectName("org.jdapl:type=Adapter,entry=" + ObjectName.quote(name) + ",*"),
                                    null)
                            .size(),
                    1);
        });
    }

    @Test
    public void jmxCanBeTurnedOffAndTheRecorderIsNeverStarted() {
        inChild(Map.of("JDAPL_JMX", "0"), testEndpoint -> {
            testEndpoint.memory();
            testEndpoint.connect(testEndpoint.sibling());
            assertFalse(FlightRecorder.isInitialized());
            assertEquals(adapters(), Set.of());
        });
    }

    @Test
    public void recordingHasConnectionsRegistrationsAndErrors() {
        inChild(Map.of(), testEndpoint -> {
            try (Recording recording = new Recording();
                    TestEndpoint remote = TestEndpoint.open(ENTRY)) {
                recording.start();
                testEndpoint.zone().allocate(12_345).close();
                assertThrows(DatException.class, () -> testEndpoint.zone().allocate(-1));
                testEndpoint.connect(remote);
                testEndpoint.endpoint().postRdmaWrite(testEndpoint.memory(), 0, 8, remote.forbiddenMemory(), 0, 1);
                testEndpoint.awaitEnd(EventType.BROKEN);
                recording.stop();
                Path file = testEndpoint.newScratch().directory().resolve("recording.jfr");
                recording.dump(file);

                List<RecordedEvent> events = RecordingFile.readAllEvents(file);
                assertEquals(valuesOf(events, "Registration", "bytes", 12_345, "released"), List.of(false, true));
                assertEquals(
                        valuesOf(events, "Connection", "endpoint", testEndpoint.endpoint(), "outcome"),
                        List.of("ESTABLISHED", "BROKEN"));
                String errors =
                        valuesOf(events, "Error", "entry", ENTRY, "message").toString();
                assertTrue(
                        errors.contains("allocate -1")
                                && errors.contains(testEndpoint.endpoint() + " (peer ")
                                && errors.contains("REMOTE_ACCESS"),
                        errors);
            }
        });
    }

    @Test
    public void recordingHasTheFaultOfAThread() {
        inChild(Map.of(), testEndpoint -> {
            try (Recording recording = new Recording()) {
                recording.start();
                Log.runLoggingFailure(() -> {
                    throw new IllegalStateException("first\nsecond");
                });
                Path file = testEndpoint.newScratch().directory().resolve("recording.jfr");
                recording.dump(file);
                String errors = valuesOf(RecordingFile.readAllEvents(file), "Error", "entry", "", "message")
                        .toString();
                assertTrue(errors.contains("IllegalStateException: first\\" + "u000asecond"), errors);
            }
        });
    }

    private static List<Object> valuesOf(
            List<RecordedEvent> events, String type, String key, Object value, String field) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals("org.jdapl." + type))
                .filter(event -> event.<Object>getValue(key).toString().equals(value.toString()))
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .map(event -> event.<Object>getValue(field))
                .toList();
    }

    private static Set<ObjectName> adapters() throws JMException {
        return ManagementFactory.getPlatformMBeanServer()
                .queryNames(new ObjectName("org.jdapl:type=Adapter,entry=" + ENTRY + ",*"), null);
    }

    private static void inChild(Map<String, String> environment, Peer.Action action) {
        PeerProcess child = PeerProcess.start(ENTRY, environment);
        try {
            child.run(action);
        } finally {
            child.kill();
        }
    }
}
