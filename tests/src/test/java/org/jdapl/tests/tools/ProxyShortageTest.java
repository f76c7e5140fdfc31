package org.jdapl.tests.tools;

import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.tests.support.DatAssertions.assertRefused;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** A shortage in the proxy refuses one call, leaves a connection alone, and is forgotten once it has passed. */
public final class ProxyShortageTest {
    private static final int OBJECTS = 64;

    private ProxyRig rig;
    private TestEndpoint client;
    private TestEndpoint peer;

    /** A limit on descriptors that leaves the proxy only those that it had before its first client. */
    private int descriptorsAtStart;

    @BeforeMethod
    public void connect() throws IOException {
        rig = new ProxyRig("client_max_queue_mb 1", "client_max_objects " + OBJECTS).start();
        Path descriptors = Path.of("/proc/" + rig.proxy.handle().pid() + "/fd");
        descriptorsAtStart = 0;
        while (Files.exists(descriptors.resolve("" + descriptorsAtStart), LinkOption.NOFOLLOW_LINKS)) {
            descriptorsAtStart++;
        }
        client = new TestEndpoint(rig.openAs("MFO"));
        peer = new TestEndpoint(rig.openAs("HST"));
        client.connect(peer);
        assertConnectionWorks();
    }

    @AfterMethod(alwaysRun = true)
    public void connectionHasSurvived() {
        try (ProxyRig unusedRig = rig;
                InterfaceAdapter unusedProxied = client.adapter();
                InterfaceAdapter unusedDirect = peer.adapter()) {
            assertConnectionWorks();
        }
    }

    @Test
    public void srqThatHasMetTheLimitGrowsOnceThereIsRoom() {
        int receives = 32;
        int length = Endpoint.DATAGRAM_HEADER_BYTES + 8;
        TestEndpoint receiver = client.sibling();
        TestEndpoint sender = peer.sibling();
        SharedReceiveQueue srq = receiver.zone().createSharedReceiveQueue(4, 1);
        receiver.memory();

        List<DatObject> filler = new ArrayList<>();
        for (int depth : List.of(4096, 1024, 256, 64, 16, 4)) {
            fill(filler, () -> client.zone().createSharedReceiveQueue(depth, 1), "client_max_queue_mb");
        }
        srq.resize(receives);
        IntStream.range(0, 5).forEach(i -> srq.postReceive(receiver.memory(), 0, length, i));
        filler.forEach(DatObject::close);

        Datagrams.use(receiver, options -> options.sharedReceiveQueue(srq).receiveDepth(receives));
        Datagrams.use(sender);
        AddressHandle handle = Datagrams.handle(sender, receiver);
        IntStream.range(5, receives).forEach(i -> srq.postReceive(receiver.memory(), 0, length, i));
        IntStream.range(0, receives).forEach(i -> Datagrams.send(sender, handle, 8, i));
        IntStream.range(0, receives).forEach(i -> receiver.expectSuccess(Operation.RECEIVE, i, length));
    }

    @Test
    public void eachCallAtTheLimitOnObjectsCanBeRepeated() {
        TestEndpoint active = client.sibling();
        TestEndpoint passive = client.sibling();
        TestEndpoint listener = peer.sibling();
        TestEndpoint caller = peer.sibling();
        active.endpoint();
        passive.endpoint();
        ConnectionRequest request = caller.requestAt(passive.servicePoint());
        List<Runnable> calls = List.of(
                () -> client.zone().allocate(8),
                () -> client.listen(client.events()),
                () -> active.startConnect(listener.servicePoint()),
                () -> request.accept(passive.endpoint()));

        List<DatObject> filler = new ArrayList<>();
        fill(filler, client.adapter()::createProtectionZone, "client_max_objects");
        calls.forEach(call -> assertRefused(INSUFFICIENT_RESOURCES, call::run, "client_max_objects"));
        filler.forEach(DatObject::close);

        calls.forEach(Runnable::run);
        listener.accept();
        List.of(active, passive, caller).forEach(end -> end.expect(EventType.ESTABLISHED));
    }

    @Test
    public void proxyWithNoDescriptorLeftSaysSo() {
        rig.limitDescriptors(descriptorsAtStart);
        try {
            List<Runnable> calls = List.of(
                    () -> client.zone().allocate(8),
                    () -> client.zone().createEndpoint(client.events()),
                    () -> client.zone().createSharedReceiveQueue(4, 1),
                    () -> rig.openAs("MFO"),
                    () -> rig.openAs("MFO"));
            calls.forEach(call -> assertRefused(INSUFFICIENT_RESOURCES, call::run, "in the proxy", "ulimit -n"));
            assertConnectionWorks();
        } finally {
            rig.limitDescriptors(1024);
        }
        try (InterfaceAdapter another = rig.openAs("MFO")) {
            Localities.assertMoveData(client.sibling(), new TestEndpoint(another));
        }
    }

    private void assertConnectionWorks() {
        client.receive(8, 1);
        peer.send(8, 2);
        client.expectSuccess(Operation.RECEIVE, 1, 8);
        peer.expectSuccess(Operation.SEND, 2, 8);
    }

    private static void fill(List<DatObject> filler, Supplier<DatObject> create, String limit) {
        assertRefused(
                INSUFFICIENT_RESOURCES,
                () -> IntStream.range(0, OBJECTS).forEach(i -> filler.add(create.get())),
                limit);
    }
}
