package org.jdapl.internal.proxy.client;

import static org.testng.Assert.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.Established;
import org.jdapl.internal.proxy.wire.Notices.Requested;
import org.jdapl.internal.proxy.wire.Notices.RouteSought;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.Accept;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.Connect;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jdapl.internal.proxy.wire.Requests.Listen;
import org.jdapl.internal.proxy.wire.Requests.Open;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.Requests.Wish;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jdapl.internal.proxy.wire.WorkSlot;

/** A client that speaks the protocol itself, and so can say what the library never would. It has a PD and a region. */
final class RawClient implements AutoCloseable {
    static final int LENGTH = 4096;
    static final QueueShape SHAPE = new QueueShape(0, 4, 2, false);
    static final Wish WISH = new Wish("raw", "libdaplomcm", "scif0 1", Locality.MFO, false, false, "");

    /** A random start, so that several runs can share a host. */
    private static final AtomicInteger NEXT_QUALIFIER =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(32_000, 60_000));

    final ProxyRpcClient rpc;
    final ProxyDoorbellPage doorbells;
    final int pd;
    final int region;
    final CompletableFuture<String> lossReason = new CompletableFuture<>();

    private final BlockingQueue<Record> notices = new LinkedBlockingQueue<>();

    /** A queue pair, and its two queues. */
    record Qp(int id, int number, SlotRing requests, SlotRing receives, Mapping memory) {}

    private final List<Qp> qps = new ArrayList<>();

    RawClient(Path socket) {
        rpc = new ProxyRpcClient(Optional.of(socket), Settings.of(Map.of()), Log.QUIET);
        try (Rollback rollback = new Rollback()) {
            rollback.add(rpc::close);
            try (Envelope reply = rpc.exchange(new Open(WISH), null)) {
                doorbells = new ProxyDoorbellPage(reply.requireFile());
            }
            rollback.commit();
        }
        Stream.of(Requested.class, Established.class, RouteSought.class).forEach(kind -> rpc.on(kind, notices::add));
        rpc.start(lossReason::complete);
        pd = create(new CreateZone()).id();
        region = newRegion(pd, Set.of(Privilege.LOCAL_WRITE)).id();
    }

    Created create(Record request) {
        return rpc.call(request, Created.class);
    }

    Created newRegion(int inPd, Set<Privilege> privileges) {
        RegionFile file = RegionFile.create(LENGTH);
        try (FileDescriptor pages = file.descriptor();
                Envelope reply = rpc.exchange(new CreateRegion(inPd, LENGTH, privileges), pages)) {
            return (Created) reply.message();
        }
    }

    Qp newQp(ServiceType type) {
        try (Envelope reply = rpc.exchange(new CreatePair(pd, type, SHAPE, SHAPE, 0), null)) {
            Created created = (Created) reply.message();
            Mapping memory = Memfd.map(reply.requireFile(), 2 * SlotRing.bytes(SHAPE), true);
            Qp qp = new Qp(
                    created.id(),
                    created.number(),
                    new SlotRing(memory.address(), SHAPE.depth(), SHAPE.maxSegments()),
                    new SlotRing(memory.address() + SlotRing.bytes(SHAPE), SHAPE.depth(), SHAPE.maxSegments()),
                    memory);
            qps.add(qp);
            return qp;
        }
    }

    static Owner ownerOf(Qp qp) {
        return new Owner(qp.id(), ServiceType.RELIABLE, 1, 1, CmAddress.NONE.queuePair());
    }

    /** Returns a new QP that is connected to another of this client's. */
    Qp connect(Qp passive) throws InterruptedException {
        Qp active = newQp(ServiceType.RELIABLE);
        int qualifier = NEXT_QUALIFIER.getAndIncrement();
        create(new Listen(qualifier));
        create(new Connect(
                ownerOf(active), rpc.call(new AskAddresses(), Addresses.class).adapter(), qualifier, new byte[0]));
        create(new Accept(next(Requested.class).request(), ownerOf(passive), new byte[0]));
        next(Established.class);
        next(Established.class);
        return active;
    }

    <N> N next(Class<N> kind) throws InterruptedException {
        return kind.cast(Objects.requireNonNull(notices.poll(60, TimeUnit.SECONDS), "a notice"));
    }

    /** Fills the next slot with an operation on the first word of the region, and returns that slot. */
    long prepare(SlotRing queue, Operation operation, long remoteAddress, int key) {
        WorkRequest request = new WorkRequest(1);
        request.begin(operation, 0, CompletionFlags.DEFAULT);
        request.setRemote(remoteAddress, key, 0);
        long slot = queue.slot(queue.posted());
        WorkSlot.setRequest(slot, request, 0);
        WorkSlot.setSegmentCount(slot, 1);
        WorkSlot.setSegment(slot, 0, region, 0, Long.BYTES);
        return slot;
    }

    void post(Qp qp, SlotRing queue, long count) {
        queue.setPosted(queue.posted() + count);
        doorbells.announcePosts(qp.id());
    }

    /** Waits for the result of the last post. */
    static CompletionStatus resultOf(SlotRing queue) {
        long start = System.nanoTime();
        while (queue.finished() < queue.posted()) {
            assertTrue(System.nanoTime() - start < TimeUnit.SECONDS.toNanos(60), "no result came");
            LockSupport.parkNanos(100_000);
        }
        return WorkSlot.status(queue.slot(queue.posted() - 1));
    }

    @Override
    public void close() {
        rpc.close();
        qps.forEach(qp -> qp.memory().unmap());
    }
}
