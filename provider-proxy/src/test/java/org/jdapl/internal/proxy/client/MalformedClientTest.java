package org.jdapl.internal.proxy.client;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.proxy.server.ProxyServer;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Notices.Holdings;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.Connect;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jdapl.internal.proxy.wire.Requests.Describe;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.FreeQueue;
import org.jdapl.internal.proxy.wire.Requests.Listen;
import org.jdapl.internal.proxy.wire.Requests.Open;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.Requests.Reject;
import org.jdapl.internal.proxy.wire.Requests.RestartPair;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jdapl.internal.proxy.wire.SocketPath;
import org.jdapl.internal.proxy.wire.WorkSlot;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What the proxy does with a client that breaks the rules, while another client goes on working. */
public final class MalformedClientTest {
    private static final int OBJECTS = 40;
    private static final int CLIENTS = 4;

    private Folder folder;
    private ProxyServer server;
    private RawClient bystander;
    private RawClient.Qp bystandersReceiver;
    private RawClient.Qp bystandersSender;
    private RawClient client;

    /** Corrupts a send that is about to be posted, and returns how many posts to announce. */
    public interface Corrupter {
        long corrupt(RawClient client, SlotRing requests, long slot);
    }

    @BeforeClass
    public void startProxy() throws IOException, InterruptedException {
        folder = new Folder();
        server = new ProxyServer(
                new ProxyOptions(
                        new ProxyOptions.Access(
                                Optional.of(folder.path().resolve("socket")),
                                PosixFilePermissions.fromString("rw-------"),
                                Optional.empty(),
                                16),
                        new ProxyOptions.Limits(CLIENTS, OBJECTS, 1 << 20, 1 << 20, 1 << 20),
                        4096,
                        true,
                        true,
                        false,
                        Map.of()),
                line -> {});
        bystander = new RawClient(server.socket());
        bystandersReceiver = bystander.newQp(ServiceType.RELIABLE);
        bystandersSender = bystander.connect(bystandersReceiver);
    }

    @AfterClass(alwaysRun = true)
    public void stopProxy() throws IOException {
        bystander.close();
        server.close();
        folder.close();
    }

    @BeforeMethod
    public void openClient() {
        client = new RawClient(server.socket());
    }

    @AfterMethod
    public void bystanderStillWorksAndNothingIsLeft() {
        client.close();
        assertBystanderWorks();
        long start = System.nanoTime();
        while (ProxyStatus.ask(Optional.of(server.socket())).clients().size() > 1) {
            assertTrue(System.nanoTime() - start < TimeUnit.SECONDS.toNanos(60), "a session is left");
            LockSupport.parkNanos(20_000_000);
        }
    }

    @DataProvider
    public Object[][] badPosts() {
        return new Object[][] {
            post("more operations than its queue holds", (raw, queue, slot) -> RawClient.SHAPE.depth() + 1),
            post("more operations than its queue holds", (raw, queue, slot) -> -1),
            corrupted("an operation", (raw, slot) -> RawMemory.putInt(slot, 99)),
            post("an operation", (raw, queue, slot) -> retype(raw, queue, Operation.RECEIVE, 0)),
            post("an aligned word", (raw, queue, slot) -> retype(raw, queue, Operation.FETCH_AND_ADD, 4)),
            post("no window", (raw, queue, slot) -> retype(raw, queue, Operation.BIND, 0)),
            corrupted("3 segments", (raw, slot) -> WorkSlot.setSegmentCount(slot, 3)),
            corrupted("-1 segments", (raw, slot) -> WorkSlot.setSegmentCount(slot, -1)),
            corrupted("a segment of -8", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, 0, -8)),
            corrupted("a segment of", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, 1, Long.MAX_VALUE)),
            corrupted("outside", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, RawClient.LENGTH - 7, 8)),
            corrupted("outside", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, -1, 8)),
            corrupted("outside", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.pd, 0, 8)),
            corrupted(
                    "outside",
                    (raw, slot) -> WorkSlot.setSegment(
                            slot,
                            0,
                            raw.newRegion(raw.create(new CreateZone()).id(), Set.of())
                                    .id(),
                            0,
                            8)),
            post("outside", (raw, queue, slot) -> {
                retype(raw, queue, Operation.RDMA_READ, 0);
                WorkSlot.setSegment(slot, 0, raw.newRegion(raw.pd, Set.of()).id(), 0, 8);
                return 1;
            })
        };
    }

    @Test(dataProvider = "badPosts")
    public void badPostEndsItsSession(String reason, Corrupter corrupter) throws Exception {
        RawClient.Qp qp = client.connect(client.newQp(ServiceType.RELIABLE));
        client.post(
                qp,
                qp.requests(),
                corrupter.corrupt(client, qp.requests(), client.prepare(qp.requests(), Operation.SEND, 0, 0)));
        assertDisconnected(reason);
    }

    @DataProvider
    public Object[][] unreadyQps() {
        return new Object[][] {{ServiceType.RELIABLE, "not connected"}, {ServiceType.DATAGRAM, "no address handle"}};
    }

    @Test(dataProvider = "unreadyQps")
    public void sendWithNowhereToGoEndsItsSession(ServiceType type, String reason) throws Exception {
        RawClient.Qp qp = client.newQp(type);
        client.prepare(qp.requests(), Operation.SEND, 0, 0);
        client.post(qp, qp.requests(), 1);
        assertDisconnected(reason);
    }

    @Test
    public void unknownRegionFailsOnlyItsOperation() throws InterruptedException {
        RawClient.Qp qp = client.connect(client.newQp(ServiceType.RELIABLE));
        WorkSlot.setSegment(client.prepare(qp.requests(), Operation.SEND, 0, 0), 0, 12_345, 0, 8);
        client.post(qp, qp.requests(), 1);
        assertEquals(RawClient.resultOf(qp.requests()), CompletionStatus.LOCAL_PROTECTION);
    }

    @Test
    public void anotherClientsKeyOpensNothing() throws InterruptedException {
        Created theirs = bystander.newRegion(bystander.pd, Set.of(Privilege.values()));
        RawClient.Qp qp = client.connect(client.newQp(ServiceType.RELIABLE));
        client.prepare(qp.requests(), Operation.RDMA_READ, theirs.address(), theirs.number());
        client.post(qp, qp.requests(), 1);
        assertEquals(RawClient.resultOf(qp.requests()), CompletionStatus.REMOTE_ACCESS);
    }

    @Test
    public void badRequestsAreRefusedAndChangeNothing() throws InterruptedException {
        RawClient.Qp used = client.connect(client.newQp(ServiceType.RELIABLE));
        RawClient.Qp fresh = client.newQp(ServiceType.RELIABLE);
        IaAddress host = IaAddress.of("127.0.0.1");
        QueueShape shape = RawClient.SHAPE;
        Holdings before = holdings();
        List<Record> requests = List.of(
                new Open(RawClient.WISH),
                new CreateWindow(client.region),
                new CreateWindow(999),
                new CreateRegion(client.pd, 8, Set.of()),
                new CreatePair(
                        client.pd,
                        ServiceType.RELIABLE,
                        new QueueShape(ProxyDoorbellPage.MAX_CQS, 1, 1, false),
                        shape,
                        0),
                new CreatePair(client.pd, ServiceType.RELIABLE, shape, new QueueShape(-1, 1, 1, false), 0),
                new CreatePair(client.pd, ServiceType.RELIABLE, new QueueShape(0, 0, 1, false), shape, 0),
                new CreatePair(client.pd, ServiceType.RELIABLE, shape, new QueueShape(0, 1, 1000, false), 0),
                new CreatePair(client.pd, ServiceType.RELIABLE, shape, new QueueShape(0, 65_536, 32, false), 0),
                new CreatePair(client.pd, ServiceType.RELIABLE, shape, shape, client.region),
                new CreatePool(client.pd, Integer.MAX_VALUE, 1),
                new FindRoute(client.pd, new QueuePairAddress(CmAddress.NONE.port(), -1)),
                new RestartPair(used.id()),
                new Free(client.pd),
                new FreeQueue(0),
                new Listen(-1),
                new Reject(client.region, new byte[0]),
                new Connect(RawClient.ownerOf(used), host, 1, new byte[0]),
                new Connect(RawClient.ownerOf(fresh), host, 1, new byte[65]),
                new Connect(
                        new Owner(fresh.id(), ServiceType.DATAGRAM, 0, 0, CmAddress.NONE.queuePair()),
                        host,
                        1,
                        new byte[0]),
                new Connect(
                        new Owner(fresh.id(), ServiceType.RELIABLE, 1000, 0, CmAddress.NONE.queuePair()),
                        host,
                        1,
                        new byte[0]));
        for (Record request : requests) {
            DatException exception =
                    expectThrows(request.toString(), DatException.class, () -> client.rpc.exchange(request, null));
            assertFalse(
                    exception.type() == ReturnType.INTERNAL_ERROR || client.rpc.isLost(), request + ": " + exception);
        }
        assertEquals(holdings(), before);
    }

    @Test
    public void fileThatCouldShrinkOrIsTooShortIsRefused() throws IOException {
        Path plain =
                Files.write(folder.path().resolve("plain"), new byte[(int) RegionFile.dataOffset() + RawClient.LENGTH]);
        try (FileDescriptor unsealed = FileDescriptor.open(plain, Libc.O_RDWR);
                FileDescriptor small = Memfd.create("region", RawClient.LENGTH)) {
            for (FileDescriptor file : List.of(unsealed, small)) {
                assertThrows(
                        DatException.class,
                        () -> client.rpc.exchange(new CreateRegion(client.pd, RawClient.LENGTH, Set.of()), file));
            }
        }
        assertEquals(holdings().pinnedBytes(), Math.max(RawClient.LENGTH, Mapping.pageSize()));
    }

    @Test
    public void windowGoesWithTheRegionThatItIsBoundTo() throws InterruptedException {
        Created region = client.newRegion(client.pd, Set.of(Privilege.LOCAL_WRITE));
        Created window = client.create(new CreateWindow(client.pd));
        RawClient.Qp qp = client.connect(client.newQp(ServiceType.RELIABLE));
        long slot =
                client.prepare(qp.requests(), Operation.BIND, region.address(), DeviceWindow.keyAfter(window.number()));
        WindowBinding binding = new WorkRequest(1).binding();
        binding.set(null, null, 8, WindowBinding.bitOf(Privilege.REMOTE_READ));
        WorkSlot.setTargetId(slot, window.id());
        WorkSlot.setBinding(slot, region.id(), binding);
        client.post(qp, qp.requests(), 1);
        assertEquals(RawClient.resultOf(qp.requests()), CompletionStatus.SUCCESS);
        int objects = holdings().objects();
        client.rpc.call(new Free(region.id()), Done.class);
        assertEquals(holdings().objects(), objects - 2);
    }

    @Test
    public void objectsAreCapped() {
        int last = 0;
        for (int held = holdings().objects(); held < OBJECTS; held++) {
            last = client.create(new CreateZone()).id();
        }
        assertTrue(expectThrows(DatException.class, () -> client.create(new CreateZone()))
                .getMessage()
                .contains("client_max_objects"));
        client.rpc.call(new Free(last), Done.class);
        assertTrue(client.create(new CreateZone()).id() > last);
    }

    @Test
    public void clientsOfAUserAreCapped() {
        try (RawClient third = new RawClient(server.socket());
                RawClient fourth = new RawClient(server.socket())) {
            assertEquals(third.pd, fourth.pd, "each client has ids of its own");
            assertTrue(expectThrows(DatException.class, () -> new RawClient(server.socket()))
                    .getMessage()
                    .contains("max_clients"));
        }
    }

    @Test
    public void clientThatSendsGarbageAndNeverReadsHoldsUpNoOne() {
        FileDescriptor descriptor = SeqpacketSocket.create();
        assertEquals(SeqpacketSocket.connect(descriptor, SocketPath.address(server.socket())), 0);
        Random random = new Random(1);
        try (SeqpacketSocket peer = new SeqpacketSocket(descriptor, Codec.MAX_BYTES)) {
            // This sends until the proxy has stopped reading, which it does when its replies have no room.
            for (int fullInARow = 0; fullInARow < 20; ) {
                byte[] bytes = Codec.encode(new Describe(RawClient.WISH));
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                int errno = peer.send(bytes, null);
                assertTrue(errno == 0 || errno == Errno.EAGAIN, "error " + errno);
                fullInARow = errno == 0 ? 0 : fullInARow + 1;
                LockSupport.parkNanos(errno == 0 ? 0 : 5_000_000);
            }
            assertBystanderWorks();
        }
    }

    private Holdings holdings() {
        IaAddress address = client.rpc.call(new AskAddresses(), Addresses.class).adapter();
        return ProxyStatus.ask(Optional.of(server.socket())).clients().stream()
                .filter(report -> report.address().equals(address))
                .findAny()
                .orElseThrow()
                .holdings();
    }

    private void assertDisconnected(String reason) throws Exception {
        String loss = client.lossReason.get(60, TimeUnit.SECONDS);
        assertTrue(loss.contains("disconnected") && loss.contains(reason), loss);
    }

    private void assertBystanderWorks() {
        bystander.prepare(bystandersReceiver.receives(), Operation.RECEIVE, 0, 0);
        bystander.post(bystandersReceiver, bystandersReceiver.receives(), 1);
        bystander.prepare(bystandersSender.requests(), Operation.SEND, 0, 0);
        bystander.post(bystandersSender, bystandersSender.requests(), 1);
        assertEquals(RawClient.resultOf(bystandersSender.requests()), CompletionStatus.SUCCESS);
        assertEquals(RawClient.resultOf(bystandersReceiver.receives()), CompletionStatus.SUCCESS);
    }

    private static long retype(RawClient raw, SlotRing queue, Operation operation, long remoteAddress) {
        raw.prepare(queue, operation, remoteAddress, 0);
        return 1;
    }

    private static Object[] post(String reason, Corrupter corrupter) {
        return new Object[] {reason, corrupter};
    }

    private static Object[] corrupted(String reason, ObjLongConsumer<RawClient> change) {
        return post(reason, (raw, queue, slot) -> {
            change.accept(raw, slot);
            return 1;
        });
    }
}
