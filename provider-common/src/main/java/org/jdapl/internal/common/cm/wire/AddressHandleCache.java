package org.jdapl.internal.common.cm.wire;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.os.Futures;

/**
 * An LRU cache of a socket's address handles, with the datagrams that wait for a handle to be resolved. A port has one
 * resolution at a time and a limited share of the waiting datagrams, so that a host which is down delays no other. The
 * control lock guards all state.
 */
final class AddressHandleCache {
    /** The most datagrams that may wait for one port. Further ones are dropped, and the CM retransmits them. */
    static final int MAX_WAITING_PER_PORT = 4096;

    /** The most ports that may be resolved at a time. Forged datagrams can name any number of senders. */
    static final int MAX_RESOLUTIONS = 4096;

    /** Once so many datagrams wait in all, only the first for each port is kept. */
    private static final int MAX_WAITING = 4 * MAX_WAITING_PER_PORT;

    /** The socket's send queue. */
    interface SendQueue {
        void send(DeviceAddressHandle handle, byte[] message);

        boolean isIdle();
    }

    @SuppressWarnings("ArrayRecordComponent") // Datagrams are never compared, and their data is never changed.
    private record Datagram(QueuePairAddress target, byte[] message) {}

    /** A handle that is being created, and the datagrams for its port that have no handle. */
    private record Resolution(
            QueuePairAddress target, CompletableFuture<DeviceAddressHandle> handle, Queue<Datagram> waiting) {}

    private final Scheduler scheduler;
    private final Log log;
    private final ProtectionDomain domain;
    private final SendQueue sendQueue;
    private final int capacity;
    private final Map<QueuePairAddress, DeviceAddressHandle> handles = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<FabricAddress, Resolution> resolutions = new HashMap<>();
    private final Map<FabricAddress, String> failures = new LinkedHashMap<>();

    private int waiting;
    private volatile boolean resolving;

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
    void send(QueuePairAddress target, byte[] message) {
        assert scheduler.holdsControlLock();
        DeviceAddressHandle handle = handles.get(target);
        if (handle != null && handle.isStale() && sendQueue.isIdle()) {
            remove(target);
        } else if (handle != null) {
            sendQueue.send(handle, message);
            return;
        }
        Resolution running = resolutions.get(target.port());
        if (running == null && resolutions.size() >= MAX_RESOLUTIONS) {
            return;
        }
        Resolution resolution = running == null ? resolve(target) : running;
        if (resolution.waiting().size() < (waiting < MAX_WAITING ? MAX_WAITING_PER_PORT : 1)) {
            resolution.waiting().add(new Datagram(target, message));
            waiting++;
        }
        if (resolution.handle().isDone()) {
            finish(resolution);
        }
    }

    /** Returns why the last resolution for a port has failed, unless a later one has succeeded. */
    Optional<String> failure(FabricAddress port) {
        assert scheduler.holdsControlLock();
        return Optional.ofNullable(failures.get(port));
    }

    /** Tells whether datagrams wait for a handle. Any thread may call this method. */
    boolean isResolving() {
        return resolving;
    }

    void forget(FabricAddress peer) {
        removeIf(peer::matches);
    }

    void close() {
        removeIf(port -> true);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A handle that was never resolved needs no closing.
    private void removeIf(Predicate<FabricAddress> unwanted) {
        assert scheduler.holdsControlLock();
        for (Resolution resolution : List.copyOf(resolutions.values())) {
            if (unwanted.test(resolution.target().port())) {
                remove(resolution);
                resolution.handle().thenAccept(DeviceAddressHandle::close);
            }
        }
        resolving = !resolutions.isEmpty();
        handles.keySet().stream()
                .filter(target -> unwanted.test(target.port()))
                .toList()
                .forEach(this::remove);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // finish handles a failure.
    private Resolution resolve(QueuePairAddress target) {
        Resolution resolution = new Resolution(
                target, domain.resolveCmAddressHandle(target.port(), target.number()), new ArrayDeque<>());
        resolutions.put(target.port(), resolution);
        resolving = true;
        if (!resolution.handle().isDone()) {
            resolution.handle().whenComplete((handle, error) -> scheduler.execute(() -> finish(resolution)));
        }
        return resolution;
    }

    @SuppressWarnings("ReferenceEquality") // The port may have a later resolution by now.
    private void finish(Resolution resolution) {
        assert scheduler.holdsControlLock();
        FabricAddress port = resolution.target().port();
        if (resolutions.get(port) != resolution) {
            return;
        }
        remove(resolution);
        failures.remove(port);
        try {
            handles.put(resolution.target(), Futures.result(resolution.handle()));
            if (handles.size() > capacity) {
                remove(handles.keySet().iterator().next());
            }
            resolution.waiting().forEach(datagram -> send(datagram.target(), datagram.message()));
        } catch (RuntimeException e) {
            log.connection(() -> "dropped datagrams: " + Reasons.describe(e));
            failures.put(port, Reasons.describe(e));
            if (failures.size() > capacity) {
                failures.remove(failures.keySet().iterator().next());
            }
        }
        resolving = !resolutions.isEmpty();
    }

    private void remove(Resolution resolution) {
        resolutions.remove(resolution.target().port());
        waiting -= resolution.waiting().size();
    }

    private void remove(QueuePairAddress target) {
        Objects.requireNonNull(handles.remove(target)).close();
    }
}
