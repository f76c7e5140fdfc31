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
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.CompletionQueue;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.Domain;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.handshake.Scheduler;
import org.jdapl.internal.common.os.Undo;
import org.jdapl.internal.proxy.wire.Board;
import org.jdapl.internal.proxy.wire.Notices.DeviceFailed;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Notices.RouteSought;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jspecify.annotations.Nullable;

/** A device that the proxy holds. With MSS a port of this process does the receiving, and all that datagrams need. */
final class ProxyDevice implements Device {
    final ProxyLink link;
    final Board board;
    final int segmentBytes;
    final Log log;
    final ProgressThread progress;
    final Map<Integer, ProxyPair> pairs = new ConcurrentHashMap<>();

    /** Those that are being sought. Guarded by the control lock. */
    final Map<Integer, ProxyRoute> searches = new HashMap<>();

    private final DeviceAttributes attributes;
    private final @Nullable Device local;
    private final Listener listener;
    private final Scheduler scheduler;
    private final BitSet queueIndexes = new BitSet();
    private FabricAddress lastAddress;

    ProxyDevice(
            ProxyLink link,
            Board board,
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
        progress = new ProgressThread(board);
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
    public Domain createDomain() {
        try (Undo undo = new Undo()) {
            Domain own = local == null ? null : local.createDomain();
            if (own != null) {
                undo.add(own::close);
            }
            Domain domain = new ProxyDomain(
                    this, link.call(new CreateZone(), Created.class).id(), own);
            undo.commit();
            return domain;
        }
    }

    @Override
    public CompletionQueue createCompletionQueue(QueueLock lock) {
        int index = queueIndexes.nextClearBit(0);
        if (index == Board.MAX_QUEUES) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "an adapter that goes through a proxy has at most " + Board.MAX_QUEUES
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

    void remove(ProxyCompletionQueue queue) {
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
        ProxyRoute route = searches.remove(id);
        if (route != null) {
            route.sought(failure);
        }
    }

    /** What had finished before a notice is reported before it. */
    private void withPair(int id, Consumer<ProxyPair> action) {
        ProxyPair pair = pairs.get(id);
        if (pair != null) {
            pair.catchUp();
            action.accept(pair);
        }
    }
}
