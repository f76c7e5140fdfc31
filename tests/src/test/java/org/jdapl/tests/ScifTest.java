package org.jdapl.tests;

import static org.jdapl.dat.CompletionStatus.LOCAL_PROTECTION;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.dat.ReturnType.PROVIDER_NOT_FOUND;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** What only scif0 has or does. */
public final class ScifTest {
    private static final String ENTRY = "ofa-v2-scif0-m";
    private static final String DIRECTORY_PROPERTY = "jdapl.scif.dir";

    @Test
    public void processesMeetThroughADirectoryAndAKilledOneFreesItsQualifier() {
        try (Scratch scratch = new Scratch();
                TestEndpoint inside = openIn(scratch.directory())) {
            PeerProcess holder = PeerProcess.start(
                    ENTRY, Map.of("JDAPL_SCIF_DIR", scratch.directory().toString()));
            long qualifier;
            try {
                qualifier = holder.qualifier();
                inside.endpoint().connect(IaAddress.of("localhost"), qualifier, TIMEOUT);
                holder.run(TestEndpoint::accept);
                inside.expect(ESTABLISHED);
                Contents.write(inside.memory(), 0, 100, 1);
                inside.send(100, 1);
                holder.run(remote -> {
                    remote.receive(100, 2);
                    remote.expectSuccess(RECEIVE, 2, 100);
                    Contents.assertHoldsOnly(remote.memory(), 0, 100, 1);
                });
                inside.expectSuccess(SEND, 1, 100);
                assertRefused(
                        CONN_QUAL_IN_USE,
                        () -> inside.adapter().createPublicServicePoint(qualifier, inside.events()),
                        qualifier);
            } finally {
                holder.kill();
            }
            inside.expectEnd(BROKEN, DISCONNECTED);
            inside.adapter().createPublicServicePoint(qualifier, inside.events());
            try (TestEndpoint newcomer = openIn(scratch.directory())) {
                newcomer.endpoint().connect(IaAddress.of("localhost"), qualifier, TIMEOUT);
                Events.expect(inside.events(), CONNECTION_REQUEST).request().reject();
                newcomer.expectEnd(PEER_REJECTED);
            }
        }
    }

    @Test
    public void directoriesDoNotSeeEachOther() {
        try (Scratch first = new Scratch();
                Scratch second = new Scratch();
                TestEndpoint listener = openIn(first.directory());
                TestEndpoint outsider = openIn(second.directory())) {
            long qualifier = listener.servicePoint().qualifier();
            outsider.endpoint().connect(IaAddress.of("localhost"), qualifier, TIMEOUT);
            outsider.expectEnd(NON_PEER_REJECTED);
            assertEquals(
                    outsider.adapter()
                            .createPublicServicePoint(qualifier, outsider.events())
                            .qualifier(),
                    qualifier);
        }
    }

    @Test
    public void missingDeviceIsReportedWithThoseThatExist() {
        assertRefused(PROVIDER_NOT_FOUND, () -> openDevice("scif9 1"), "scif9", "scif0");
    }

    @Test
    public void missingPortIsReportedWithThoseThatExist() {
        assertRefused(PROVIDER_NOT_FOUND, () -> openDevice("scif0 2"), "scif0", "port 2", "port 1");
    }

    @Test
    public void truncatedFileFailsATransferAndNotTheProcess() {
        try (TestEndpoint sender = TestEndpoint.open(ENTRY);
                TestEndpoint receiver = TestEndpoint.open(ENTRY)) {
            Scratch scratch = sender.newScratch();
            LocalMemoryRegion region = sender.zone().map(scratch.file("data", TestEndpoint.MEMORY));
            sender.connect(receiver);
            receiver.receive(TestEndpoint.MEMORY, 1);
            scratch.file("data", 0);
            sender.endpoint().postSend(region, 0, TestEndpoint.MEMORY, 2);
            sender.expectFailure(SEND, 2, LOCAL_PROTECTION);
            sender.expectEnd(BROKEN);
            Events.assertFlushed(receiver.awaitEnd(BROKEN, DISCONNECTED), RECEIVE, 1);
        }
    }

    @Test
    public void offsetsBeyondFourGibibytesWork() {
        long offset = (4L << 30) + 5;
        try (TestEndpoint writer = TestEndpoint.open(ENTRY);
                TestEndpoint owner = TestEndpoint.open(ENTRY)) {
            writer.connect(owner);
            for (MemoryKind kind : List.of(MemoryKind.ALLOCATED, MemoryKind.MAPPED)) {
                // Nothing is pinned, so only the touched pages take memory.
                LocalMemoryRegion huge = kind.create(owner.zone(), offset + 100, REMOTE_WRITE);
                for (int seed = 0; seed < 3; seed++) {
                    Contents.write(writer.memory(), 0, 100, seed);
                    writer.endpoint().postRdmaWrite(writer.memory(), 0, 100, huge.remote(), offset, 1);
                    writer.expectSuccess(RDMA_WRITE, 1, 100);
                    assertEquals(huge.view(offset, 100), ByteBuffer.wrap(Contents.bytes(100, seed)));
                    assertEquals(huge.getLong(5), 0);
                }
            }
        }
    }

    private static TestEndpoint openIn(Path directory) {
        String earlier = System.setProperty(DIRECTORY_PROPERTY, directory.toString());
        try {
            return TestEndpoint.open(ENTRY);
        } finally {
            System.getProperties().compute(DIRECTORY_PROPERTY, (name, ours) -> earlier);
        }
    }

    private static void openDevice(String deviceAndPort) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path file = Files.writeString(
                    scratch.directory().resolve("dat.conf"),
                    "mine u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 \"" + deviceAndPort + "\" \"\"\n");
            Registry.load(file).open("mine").close();
        }
    }
}
