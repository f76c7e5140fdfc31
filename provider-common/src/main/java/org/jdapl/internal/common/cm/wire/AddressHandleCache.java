package org.jdapl.internal.common.cm.wire;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;

/** A socket's routes, and the datagrams that wait for one to be found. It is used with the control lock. */
final class AddressHandleCache {
    /** Datagrams that may wait for routes. The handshake repeats those beyond this. */
    private static final int MAX_WAITING = 8192;

    /** The socket's send queue. */
    interface SendQueue {
        void send(DeviceAddressHandle route, byte[] message);

        boolean isIdle();
    }

    private record Target(FabricAddress peer, int queuePair) {}

    private record Entry(CompletableFuture<DeviceAddressHandle> route, List<byte[]> waiting) {}

    private final CmContext context;
    private final ProtectionDomain domain;
    private final SendQueue sendQueue;
    private final int capacity;
    private final Map<Target, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private int waiting;

    /** With more routes than the queue has sends, the least recently used one has no send under way. */
    AddressHandleCache(CmContext context, ProtectionDomain domain, SendQueue sendQueue, int queueDepth) {
        this.context = context;
        this.domain = domain;
        this.sendQueue = sendQueue;
        capacity = 2 * queueDepth;
    }

    /** Sends now, or once there is a route. If none is found, the datagram is lost like any other. */
    void send(FabricAddress peer, int queuePair, byte[] message) {
        Target target = new Target(peer, queuePair);
        Entry entry = entries.get(target);
        if (entry != null && entry.waiting().isEmpty() && isStale(entry) && sendQueue.isIdle()) {
            remove(target);
            entry = null;
        }
        if (entry == null) {
            entry = add(target);
        }
        if (waiting < MAX_WAITING) {
            entry.waiting().add(message);
            waiting++;
        }
        settle(target);
    }

    /** Sends what has got its route meanwhile, and tells whether anything still waits. */
    boolean flush() {
        if (waiting > 0) {
            entries.entrySet().stream()
                    .filter(each -> !each.getValue().waiting().isEmpty())
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(this::settle);
        }
        return waiting > 0;
    }

    void forget(FabricAddress peer) {
        entries.keySet().stream()
                .filter(target -> target.peer().matches(peer))
                .toList()
                .forEach(this::remove);
    }

    void close() {
        List.copyOf(entries.keySet()).forEach(this::remove);
    }

    private static boolean isStale(Entry entry) {
        return entry.route().isDone()
                && !entry.route().isCompletedExceptionally()
                && entry.route().join().isStale();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure is dealt with in settle.
    private Entry add(Target target) {
        Entry entry = new Entry(domain.resolveAddressHandle(target.peer(), target.queuePair()), new ArrayList<>());
        entries.put(target, entry);
        if (!entry.route().isDone()) {
            entry.route().whenComplete((route, failure) -> context.scheduler().execute(() -> settle(target)));
        }
        if (entries.size() > capacity) {
            remove(entries.keySet().iterator().next());
        }
        return entry;
    }

    private void settle(Target target) {
        Entry entry = entries.get(target);
        if (entry == null || !entry.route().isDone()) {
            return;
        }
        DeviceAddressHandle route;
        try {
            route = entry.route().join();
        } catch (CompletionException e) {
            context.log().connection(() -> "dropped datagrams: " + e.getCause());
            remove(target);
            return;
        }
        entry.waiting().forEach(message -> sendQueue.send(route, message));
        waiting -= entry.waiting().size();
        entry.waiting().clear();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A route that was never found needs no closing.
    private void remove(Target target) {
        Entry entry = Objects.requireNonNull(entries.remove(target));
        waiting -= entry.waiting().size();
        entry.route().thenAccept(DeviceAddressHandle::close);
    }
}
