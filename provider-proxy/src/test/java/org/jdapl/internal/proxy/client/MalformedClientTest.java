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
    private RawClient.Pair bystandersReceiver;
    private RawClient.Pair bystandersSender;
    private RawClient client;

    /** Spoils a send that is about to be posted, and returns how many posts to announce. */
    public interface Spoiler {
        long spoil(RawClient client, SlotRing requests, long slot);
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
                        new ProxyOptions.Caps(CLIENTS, OBJECTS, 1 << 20, 1 << 20, 1 << 20),
                        4096,
                        true,
                        true,
                        false,
                        Map.of()),
                line -> {});
        bystander = new RawClient(server.socket());
        bystandersReceiver = bystander.newPair(ServiceType.RELIABLE);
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
            post("more than its queue holds", (raw, queue, slot) -> RawClient.SHAPE.depth() + 1),
            post("more than its queue holds", (raw, queue, slot) -> -1),
            spoilt("an operation", (raw, slot) -> RawMemory.putInt(slot, 99)),
            post("an operation", (raw, queue, slot) -> retype(raw, queue, Operation.RECEIVE, 0)),
            post("an aligned word", (raw, queue, slot) -> retype(raw, queue, Operation.FETCH_AND_ADD, 4)),
            post("no window", (raw, queue, slot) -> retype(raw, queue, Operation.BIND, 0)),
            spoilt("3 segments", (raw, slot) -> WorkSlot.setSegmentCount(slot, 3)),
            spoilt("-1 segments", (raw, slot) -> WorkSlot.setSegmentCount(slot, -1)),
            spoilt("a segment of -8", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, 0, -8)),
            spoilt("a segment of", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, 1, Long.MAX_VALUE)),
            spoilt("outside", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, RawClient.LENGTH - 7, 8)),
            spoilt("outside", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.region, -1, 8)),
            spoilt("outside", (raw, slot) -> WorkSlot.setSegment(slot, 0, raw.zone, 0, 8)),
            spoilt(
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
                WorkSlot.setSegment(slot, 0, raw.newRegion(raw.zone, Set.of()).id(), 0, 8);
                return 1;
            })
        };
    }

    @Test(dataProvider = "badPosts")
    public void badPostEndsItsSession(String reason, Spoiler spoiler) throws Exception {
        RawClient.Pair pair = client.connect(client.newPair(ServiceType.RELIABLE));
        client.post(
                pair,
                pair.requests(),
                spoiler.spoil(client, pair.requests(), client.prepare(pair.requests(), Operation.SEND, 0, 0)));
        assertDismissed(reason);
    }

    @DataProvider
    public Object[][] unreadyPairs() {
        return new Object[][] {{ServiceType.RELIABLE, "not connected"}, {ServiceType.DATAGRAM, "no route"}};
    }

    @Test(dataProvider = "unreadyPairs")
    public void sendWithNowhereToGoEndsItsSession(ServiceType type, String reason) throws Exception {
        RawClient.Pair pair = client.newPair(type);
        client.prepare(pair.requests(), Operation.SEND, 0, 0);
        client.post(pair, pair.requests(), 1);
        assertDismissed(reason);
    }

    @Test
    public void unknownRegionFailsOnlyItsOperation() throws InterruptedException {
        RawClient.Pair pair = client.connect(client.newPair(ServiceType.RELIABLE));
        WorkSlot.setSegment(client.prepare(pair.requests(), Operation.SEND, 0, 0), 0, 12_345, 0, 8);
        client.post(pair, pair.requests(), 1);
        assertEquals(RawClient.resultOf(pair.requests()), CompletionStatus.LOCAL_PROTECTION);
    }

    @Test
    public void anotherClientsKeyOpensNothing() throws InterruptedException {
        Created theirs = bystander.newRegion(bystander.zone, Set.of(Privilege.values()));
        RawClient.Pair pair = client.connect(client.newPair(ServiceType.RELIABLE));
        client.prepare(pair.requests(), Operation.RDMA_READ, theirs.address(), theirs.number());
        client.post(pair, pair.requests(), 1);
        assertEquals(RawClient.resultOf(pair.requests()), CompletionStatus.REMOTE_ACCESS);
    }

    @Test
    public void badRequestsAreRefusedAndChangeNothing() throws InterruptedException {
        RawClient.Pair used = client.connect(client.newPair(ServiceType.RELIABLE));
        RawClient.Pair fresh = client.newPair(ServiceType.RELIABLE);
        IaAddress host = IaAddress.of("127.0.0.1");
        QueueShape shape = RawClient.SHAPE;
        Holdings before = holdings();
        List<Record> requests = List.of(
                new Open(RawClient.WISH),
                new CreateWindow(client.region),
                new CreateWindow(999),
                new CreateRegion(client.zone, 8, Set.of()),
                new CreatePair(
                        client.zone,
                        ServiceType.RELIABLE,
                        new QueueShape(ProxyDoorbellPage.MAX_QUEUES, 1, 1, false),
                        shape,
                        0),
                new CreatePair(client.zone, ServiceType.RELIABLE, shape, new QueueShape(-1, 1, 1, false), 0),
                new CreatePair(client.zone, ServiceType.RELIABLE, new QueueShape(0, 0, 1, false), shape, 0),
                new CreatePair(client.zone, ServiceType.RELIABLE, shape, new QueueShape(0, 1, 1000, false), 0),
                new CreatePair(client.zone, ServiceType.RELIABLE, shape, new QueueShape(0, 65_536, 32, false), 0),
                new CreatePair(client.zone, ServiceType.RELIABLE, shape, shape, client.region),
                new CreatePool(client.zone, Integer.MAX_VALUE, 1),
                new FindRoute(client.zone, new QueuePairAddress(CmAddress.NONE.port(), -1)),
                new RestartPair(used.id()),
                new Free(client.zone),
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
            DatException refusal =
                    expectThrows(request.toString(), DatException.class, () -> client.link.exchange(request, null));
            assertFalse(refusal.type() == ReturnType.INTERNAL_ERROR || client.link.isLost(), request + ": " + refusal);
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
                        () -> client.link.exchange(new CreateRegion(client.zone, RawClient.LENGTH, Set.of()), file));
            }
        }
        assertEquals(holdings().pinnedBytes(), Math.max(RawClient.LENGTH, Mapping.pageSize()));
    }

    @Test
    public void windowGoesWithTheRegionThatItIsBoundTo() throws InterruptedException {
        Created region = client.newRegion(client.zone, Set.of(Privilege.LOCAL_WRITE));
        Created window = client.create(new CreateWindow(client.zone));
        RawClient.Pair pair = client.connect(client.newPair(ServiceType.RELIABLE));
        long slot = client.prepare(
                pair.requests(), Operation.BIND, region.address(), DeviceWindow.keyAfter(window.number()));
        WindowBinding binding = new WorkRequest(1).binding();
        binding.set(null, null, 8, WindowBinding.bitOf(Privilege.REMOTE_READ));
        WorkSlot.setSubject(slot, window.id());
        WorkSlot.setBinding(slot, region.id(), binding);
        client.post(pair, pair.requests(), 1);
        assertEquals(RawClient.resultOf(pair.requests()), CompletionStatus.SUCCESS);
        int objects = holdings().objects();
        client.link.call(new Free(region.id()), Done.class);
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
        client.link.call(new Free(last), Done.class);
        assertTrue(client.create(new CreateZone()).id() > last);
    }

    @Test
    public void clientsOfAUserAreCapped() {
        try (RawClient third = new RawClient(server.socket());
                RawClient fourth = new RawClient(server.socket())) {
            assertEquals(third.zone, fourth.zone, "each client has ids of its own");
            assertTrue(expectThrows(DatException.class, () -> new RawClient(server.socket()))
                    .getMessage()
                    .contains("max_clients"));
        }
    }

    @Test
    public void callerThatSendsGarbageAndNeverReadsHoldsUpNoOne() {
        FileDescriptor descriptor = SeqpacketSocket.create();
        assertEquals(SeqpacketSocket.connect(descriptor, SocketPath.address(server.socket())), 0);
        Random random = new Random(1);
        try (SeqpacketSocket caller = new SeqpacketSocket(descriptor, Codec.MAX_BYTES)) {
            // Until the proxy has stopped reading, since its answers have no room.
            for (int refusals = 0; refusals < 20; ) {
                byte[] bytes = Codec.encode(new Describe(RawClient.WISH));
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                int errno = caller.send(bytes, null);
                assertTrue(errno == 0 || errno == Errno.EAGAIN, "error " + errno);
                refusals = errno == 0 ? 0 : refusals + 1;
                LockSupport.parkNanos(errno == 0 ? 0 : 5_000_000);
            }
            assertBystanderWorks();
        }
    }

    private Holdings holdings() {
        IaAddress address =
                client.link.call(new AskAddresses(), Addresses.class).adapter();
        return ProxyStatus.ask(Optional.of(server.socket())).clients().stream()
                .filter(report -> report.address().equals(address))
                .findAny()
                .orElseThrow()
                .holdings();
    }

    private void assertDismissed(String reason) throws Exception {
        String loss = client.loss.get(60, TimeUnit.SECONDS);
        assertTrue(loss.contains("dismissed") && loss.contains(reason), loss);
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

    private static Object[] post(String reason, Spoiler spoiler) {
        return new Object[] {reason, spoiler};
    }

    private static Object[] spoilt(String reason, ObjLongConsumer<RawClient> change) {
        return post(reason, (raw, queue, slot) -> {
            change.accept(raw, slot);
            return 1;
        });
    }
}
