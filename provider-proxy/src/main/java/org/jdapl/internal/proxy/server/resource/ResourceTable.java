package org.jdapl.internal.proxy.server.resource;

import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Notices.Holdings;
import org.jspecify.annotations.Nullable;

/** A client's objects by their ids, and what they cost. Changed with the control lock; any thread may read. */
final class ResourceTable {
    /** Roughly what a place in a queue takes of the heap, and each of its segments. */
    private static final long PLACE_BYTES = 128;

    private static final long SEGMENT_BYTES = 40;

    private final ProxyOptions.Caps caps;
    private final ProcessQuota.Account account;
    private final QueueLock lock;
    private final ConcurrentIntMap<ClientResource> objects = new ConcurrentIntMap<>();
    private final Map<ClientResource.Kind, AtomicInteger> counts = new EnumMap<>(ClientResource.Kind.class);
    private final AtomicLong pinnedBytes = new AtomicLong();
    private final AtomicLong queueBytes = new AtomicLong();
    private int lastId;

    ResourceTable(ProxyOptions.Caps caps, ProcessQuota.Account account, QueueLock lock) {
        this.account = account;
        this.caps = caps;
        this.lock = lock;
        Arrays.stream(ClientResource.Kind.values()).forEach(kind -> counts.put(kind, new AtomicInteger()));
    }

    static ResourceCost costOfQueue(int depth, int maxSegments) {
        return ResourceCost.ofHeap(RingMath.sizeFor(depth) * (PLACE_BYTES + SEGMENT_BYTES * maxSegments));
    }

    /** Makes an object with a new id, if the client may have one more. */
    <T extends ClientResource> T create(ClientResource.Kind kind, IntFunction<T> constructor) {
        if (count() >= caps.objects()) {
            throw exhausted("has " + caps.objects() + " objects", "client_max_objects");
        }
        do {
            lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
        } while (objects.get(lastId) != null);
        try (Rollback rollback = new Rollback()) {
            rollback.add(account.take(kind.cost()));
            T object = constructor.apply(lastId);
            objects.put(object.id, object);
            counter(kind).incrementAndGet();
            rollback.commit();
            return object;
        }
    }

    @Nullable
    ClientResource find(int id) {
        return objects.get(id);
    }

    <T extends ClientResource> T get(int id, Class<T> type) {
        ClientResource object = find(id);
        if (!type.isInstance(object)) {
            throw new DatException(
                    ReturnType.INVALID_HANDLE, "the proxy has no such object of this client with the id " + id);
        }
        return type.cast(object);
    }

    void free(ClientResource object) {
        object.requireUnused();
        forget(object);
        object.release();
    }

    /** Takes an object off the books. A post that is being read has finished with it when this returns. */
    void forget(ClientResource object) {
        if (objects.get(object.id) == object) {
            lock.run(() -> objects.remove(object.id));
            counter(object.kind).decrementAndGet();
            account.give(object.kind.cost());
        }
    }

    /** Frees all, children first. One that fails does not stop the others. */
    void freeAll() {
        for (ClientResource object : objects.values().stream()
                .sorted(Comparator.comparing(each -> each.kind))
                .toList()) {
            if (find(object.id) == object) {
                forget(object);
                Log.runLoggingFailure(object::release);
            }
        }
    }

    /** Returns what gives the bytes back. */
    Runnable chargePinned(long bytes) {
        if (bytes > caps.pinnedBytes() - pinnedBytes.get()) {
            throw exhausted(
                    "has " + pinnedBytes + " bytes pinned, and may not pin " + bytes + " more", "client_max_pinned_mb");
        }
        pinnedBytes.addAndGet(bytes);
        return () -> pinnedBytes.addAndGet(-bytes);
    }

    /** Does the same for a queue, and needs no lock. */
    synchronized Runnable chargeQueue(ResourceCost cost) {
        if (cost.heapBytes() > caps.queueBytes() - queueBytes.get()) {
            throw exhausted("has too many queues, or too deep ones", "client_max_queue_mb");
        }
        Runnable refund = account.take(cost);
        queueBytes.addAndGet(cost.heapBytes());
        return () -> {
            queueBytes.addAndGet(-cost.heapBytes());
            refund.run();
        };
    }

    Holdings holdings() {
        return new Holdings(
                count(),
                counter(ClientResource.Kind.PAIR).get(),
                counter(ClientResource.Kind.REGION).get(),
                pinnedBytes.get());
    }

    private int count() {
        return counts.values().stream().mapToInt(AtomicInteger::get).sum();
    }

    private AtomicInteger counter(ClientResource.Kind kind) {
        return Objects.requireNonNull(counts.get(kind));
    }

    private static DatException exhausted(String what, String option) {
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "in the proxy, this adapter " + what + "; close something, or raise " + option + " in mpxyd.conf");
    }
}
