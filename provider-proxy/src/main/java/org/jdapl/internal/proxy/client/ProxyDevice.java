package org.jdapl.internal.proxy.client;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.memory.ProxyAddressHandle;
import org.jdapl.internal.proxy.client.queue.ProxyCompletionQueue;
import org.jdapl.internal.proxy.client.queue.ProxyProgressAgent;
import org.jdapl.internal.proxy.client.queue.ProxyQueuePair;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Notices.DeviceFailed;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Notices.RouteSought;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jspecify.annotations.Nullable;

/** A device that the proxy holds. With MSS a port of this process does the receiving, and all that datagrams need. */
public final class ProxyDevice implements Device {
    public final ProxyRpcClient link;
    public final ProxyDoorbellPage board;
    public final int segmentBytes;
    final Log log;
    public final ProxyProgressAgent progress;
    public final Map<Integer, ProxyQueuePair> pairs = new ConcurrentHashMap<>();

    /** Those that are being sought. Guarded by the control lock. */
    final Map<Integer, ProxyAddressHandle> searches = new HashMap<>();

    private final DeviceAttributes attributes;
    private final @Nullable Device local;
    private final Listener listener;
    private final Scheduler scheduler;
    private final BitSet queueIndexes = new BitSet();
    private FabricAddress lastAddress;

    ProxyDevice(
            ProxyRpcClient link,
            ProxyDoorbellPage board,
            Welcome welcome,
            @Nullable Device local,
            DeviceContext context,
            Scheduler scheduler) {
        this.link = link;
        this.board = board;
        this.local = local;
        this.scheduler = scheduler;
        segmentBytes = welcome.segmentBytes();
        attributes = welcome.ports().device();
        log = context.log();
        listener = context.listener();
        lastAddress = link.call(new AskAddresses(), Addresses.class).port();
        link.on(DeviceFailed.class, notice -> listener.failed(notice.type(), notice.reason()));
        link.on(PairBroken.class, notice -> withPair(notice.pair(), pair -> pair.listener.broken(notice.reason())));
        link.on(PeerLeft.class, notice -> withPair(notice.pair(), pair -> pair.listener.peerLeft(notice.orderly())));
        link.on(RouteSought.class, notice -> scheduler.execute(() -> endSearch(notice.route(), notice.failure())));
        progress = new ProxyProgressAgent(board);
    }

    @Override
    public DeviceAttributes attributes() {
        return attributes;
    }

    @Override
    public FabricAddress address() {
        if (local != null) {
            return local.address();
        }
        try {
            lastAddress = link.call(new AskAddresses(), Addresses.class).port();
        } catch (DatException e) {
            log.connection(() -> "keeping the last address, since " + e.getMessage());
        }
        return lastAddress;
    }

    @Override
    public ProtectionDomain createProtectionDomain() {
        try (Rollback rollback = new Rollback()) {
            ProtectionDomain own = local == null ? null : local.createProtectionDomain();
            if (own != null) {
                rollback.add(own::close);
            }
            ProtectionDomain domain = new ProxyProtectionDomain(
                    this, link.call(new CreateZone(), Created.class).id(), own);
            rollback.commit();
            return domain;
        }
    }

    @Override
    public CompletionQueue createCompletionQueue(QueueLock lock) {
        int index = queueIndexes.nextClearBit(0);
        if (index == ProxyDoorbellPage.MAX_QUEUES) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "an adapter that goes through a proxy has at most " + ProxyDoorbellPage.MAX_QUEUES
                            + " dispatchers, its own included; close some");
        }
        ProxyCompletionQueue queue =
                new ProxyCompletionQueue(this, index, lock, local == null ? null : local.createCompletionQueue(lock));
        queueIndexes.set(index);
        progress.add(queue);
        return queue;
    }

    @Override
    public void close() {
        link.close();
        progress.stop();
        board.unmap();
        if (local != null) {
            local.close();
        }
    }

    public void remove(ProxyCompletionQueue queue) {
        progress.remove(queue);
        queueIndexes.clear(queue.index);
    }

    void proxyLost(String reason) {
        listener.failed(EventType.ADAPTER_CATASTROPHIC, reason);
        // The others end with their connections.
        pairs.values().stream().filter(pair -> pair.datagrams).forEach(pair -> pair.listener.broken(reason));
        scheduler.execute(() -> List.copyOf(searches.keySet()).forEach(id -> endSearch(id, reason)));
    }

    private void endSearch(int id, String failure) {
        ProxyAddressHandle route = searches.remove(id);
        if (route != null) {
            route.sought(failure);
        }
    }

    /** What had finished before a notice is reported before it. */
    private void withPair(int id, Consumer<ProxyQueuePair> action) {
        ProxyQueuePair pair = pairs.get(id);
        if (pair != null) {
            pair.catchUp();
            action.accept(pair);
        }
    }
}
