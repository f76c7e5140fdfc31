package org.jdapl.internal.proxy.client.queue;

import java.util.List;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.ProxyDevice;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.Requests.RestartPair;
import org.jdapl.internal.proxy.wire.Requests.StopPair;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jspecify.annotations.Nullable;

/** A queue pair in the proxy. */
public final class ProxyQueuePair implements QueuePair {
    public final int id;
    public final Listener listener;
    public final boolean datagrams;

    private final ProxyDevice device;
    private final int number;
    private final Mapping memory;
    private final SendForwarder requests;
    private final ReceiveForwarder receives;
    private final List<QueueForwarder> feeds;
    private final @Nullable SrqForwarder pool;
    private boolean stopped;

    public ProxyQueuePair(ProxyDevice device, int zone, QueuePairSpec spec) {
        this.device = device;
        listener = spec.listener();
        datagrams = spec.type() == ServiceType.DATAGRAM;
        pool = (SrqForwarder) spec.srq();
        int depth = Math.min(
                Math.max(spec.requests().depth(), SendForwarder.PIECES),
                device.attributes().maxQueueDepth());
        QueueShape out = QueueForwarder.queueOf(spec.requests()).shape(spec.requests(), depth);
        QueueShape in = QueueForwarder.queueOf(spec.receives())
                .shape(spec.receives(), spec.receives().depth());
        try (Envelope reply = device.link.exchange(
                        new CreatePair(zone, spec.type(), out, in, pool == null ? 0 : pool.id), null);
                Rollback rollback = new Rollback()) {
            Created created = (Created) reply.message();
            id = created.id();
            number = created.number();
            rollback.add(() -> device.link.tell(new Free(created.id())));
            memory = Memfd.map(reply.requireFile(), SlotRing.bytes(out) + SlotRing.bytes(in), true);
            rollback.commit();
        }
        requests = new SendForwarder(
                device,
                id,
                spec.requests(),
                new SlotRing(memory.address(), depth, out.maxSegments()),
                depth,
                datagrams);
        receives = new ReceiveForwarder(
                device,
                id,
                spec.receives(),
                new SlotRing(memory.address() + SlotRing.bytes(out), in.depth(), in.maxSegments()),
                pool,
                datagrams);
        feeds = List.of(requests, receives);
        feeds.forEach(feed -> feed.queue.add(feed));
        if (pool != null && datagrams) {
            pool.countDatagramPairs(1);
        }
        device.pairs.put(id, this);
    }

    @Override
    public int number() {
        return number;
    }

    /** The proxy's handshake has done that. */
    @Override
    public void connect(ConnectParams terms) {}

    @Override
    public void submitRequests() {
        requests.submit();
    }

    @Override
    public void submitReceives() {
        receives.submit();
    }

    /** The proxy reports each one as it finishes. */
    @Override
    public void reportAllRequests() {
        requests.progress();
    }

    @Override
    public void stop() {
        if (!stopped) {
            stopped = true;
            device.link.tell(new StopPair(id));
            feeds.forEach(feed -> feed.queue.lock().run(feed::stop));
        }
    }

    @Override
    public void restart() {
        feeds.forEach(feed -> feed.slots.setPosted(0));
        device.link.call(new RestartPair(id), Done.class);
        stopped = false;
        feeds.forEach(feed -> feed.queue.lock().run(feed::start));
    }

    @Override
    public void close() {
        device.pairs.remove(id);
        device.link.tell(new Free(id));
        feeds.forEach(feed -> feed.queue.remove(feed));
        if (pool != null && datagrams) {
            pool.countDatagramPairs(-1);
        }
        memory.unmap();
    }

    /** Without a queue lock. */
    public void catchUp() {
        feeds.forEach(feed -> feed.queue.catchUp());
    }
}
