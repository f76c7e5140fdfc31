package org.jdapl.internal.common.cm.wire;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;

/**
 * An LRU cache of a socket's address handles, with the datagrams that wait for a handle to be resolved. The control
 * lock guards all state.
 */
final class AddressHandleCache {
    /** The most datagrams that may wait for address handles. Further ones are dropped, and the CM retransmits them. */
    private static final int MAX_WAITING = 8192;

    /** The socket's send queue. */
    interface SendQueue {
        void send(DeviceAddressHandle handle, byte[] message);

        boolean isIdle();
    }

    private record Target(FabricAddress peer, int queuePair) {}

    private record Entry(CompletableFuture<DeviceAddressHandle> handle, List<byte[]> waiting) {
        /** Returns the handle without waiting. The resolution must be done, and its failure is thrown. */
        DeviceAddressHandle resolved() {
            return Objects.requireNonNull(handle.getNow(null));
        }
    }

    private final Scheduler scheduler;
    private final Log log;
    private final ProtectionDomain domain;
    private final SendQueue sendQueue;
    private final int capacity;
    private final Map<Target, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private int waiting;

    /**
     * The cache holds more handles than the queue holds sends, so the least recently used handle has no send
     * outstanding.
     */
    AddressHandleCache(Scheduler scheduler, Log log, ProtectionDomain domain, SendQueue sendQueue, int queueDepth) {
        this.scheduler = scheduler;
        this.log = log;
        this.domain = domain;
        this.sendQueue = sendQueue;
        capacity = 2 * queueDepth;
    }

    /** Sends a datagram now, or once its address handle is resolved. If the resolution fails, the datagram is lost. */
    void send(FabricAddress peer, int queuePair, byte[] message) {
        assert scheduler.holdsControlLock();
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
        sendIfResolved(target);
    }

    /** Sends the datagrams whose handles have been resolved meanwhile, and tells whether any datagram still waits. */
    boolean flush() {
        assert scheduler.holdsControlLock();
        if (waiting > 0) {
            entries.entrySet().stream()
                    .filter(each -> !each.getValue().waiting().isEmpty())
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(this::sendIfResolved);
        }
        return waiting > 0;
    }

    void forget(FabricAddress peer) {
        assert scheduler.holdsControlLock();
        entries.keySet().stream()
                .filter(target -> target.peer().matches(peer))
                .toList()
                .forEach(this::remove);
    }

    void close() {
        assert scheduler.holdsControlLock();
        List.copyOf(entries.keySet()).forEach(this::remove);
    }

    private static boolean isStale(Entry entry) {
        return entry.handle().isDone()
                && !entry.handle().isCompletedExceptionally()
                && entry.resolved().isStale();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // sendIfResolved handles a failure.
    private Entry add(Target target) {
        Entry entry = new Entry(domain.resolveAddressHandle(target.peer(), target.queuePair()), new ArrayList<>());
        entries.put(target, entry);
        if (!entry.handle().isDone()) {
            entry.handle().whenComplete((handle, failure) -> scheduler.execute(() -> sendIfResolved(target)));
        }
        if (entries.size() > capacity) {
            remove(entries.keySet().iterator().next());
        }
        return entry;
    }

    private void sendIfResolved(Target target) {
        assert scheduler.holdsControlLock();
        Entry entry = entries.get(target);
        if (entry == null || !entry.handle().isDone()) {
            return;
        }
        DeviceAddressHandle handle;
        try {
            handle = entry.resolved();
        } catch (CompletionException e) {
            log.connection(() -> "dropped datagrams: " + e.getCause());
            remove(target);
            return;
        }
        entry.waiting().forEach(message -> sendQueue.send(handle, message));
        waiting -= entry.waiting().size();
        entry.waiting().clear();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A handle that was never resolved needs no closing.
    private void remove(Target target) {
        Entry entry = Objects.requireNonNull(entries.remove(target));
        waiting -= entry.waiting().size();
        entry.handle().thenAccept(DeviceAddressHandle::close);
    }
}
