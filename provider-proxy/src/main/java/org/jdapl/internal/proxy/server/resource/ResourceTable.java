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
import org.jdapl.internal.common.cm.Scheduler;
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

/** A client's objects by id, and the accounting of their costs. Any thread may look up an object. */
final class ResourceTable {
    // Roughly how much heap an entry of a work queue takes, and each of its segments.
    private static final long ENTRY_BYTES = 128;
    private static final long SEGMENT_BYTES = 40;

    private final ProxyOptions.Limits limits;
    private final ProcessQuota.Account account;
    private final QueueLock lock;
    private final Scheduler scheduler;
    private final ConcurrentIntMap<ClientResource> objects = new ConcurrentIntMap<>();
    private final Map<ClientResource.Kind, AtomicInteger> counts = new EnumMap<>(ClientResource.Kind.class);
    private final AtomicLong pinnedBytes = new AtomicLong();
    private final AtomicLong queueBytes = new AtomicLong();
    private int lastId;

    ResourceTable(ProxyOptions.Limits limits, ProcessQuota.Account account, QueueLock lock, Scheduler scheduler) {
        this.limits = limits;
        this.account = account;
        this.lock = lock;
        this.scheduler = scheduler;
        Arrays.stream(ClientResource.Kind.values()).forEach(kind -> counts.put(kind, new AtomicInteger()));
    }

    static ResourceCost costOfQueue(int depth, int maxSegments) {
        return ResourceCost.ofHeap(RingMath.sizeFor(depth) * (ENTRY_BYTES + SEGMENT_BYTES * maxSegments));
    }

    /** Creates an object with a new id, or throws if the client may have no more. */
    <T extends ClientResource> T create(ClientResource.Kind kind, IntFunction<T> constructor) {
        assert scheduler.holdsControlLock();
        if (count() >= limits.objects()) {
            throw exhausted("has " + limits.objects() + " objects", "client_max_objects");
        }
        do {
            lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
        } while (objects.get(lastId) != null);
        try (Rollback rollback = new Rollback()) {
            rollback.add(account.charge(kind.cost()));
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

    /** Removes an object and destroys it, or throws if it is in use. */
    void free(ClientResource object) {
        assert scheduler.holdsControlLock();
        object.requireUnused();
        remove(object);
        object.destroy();
    }

    /**
     * Removes an object without destroying it. This takes the queue lock, so no post is still being decoded with it.
     */
    void remove(ClientResource object) {
        assert scheduler.holdsControlLock();
        if (objects.get(object.id) == object) {
            lock.run(() -> objects.remove(object.id));
            counter(object.kind).decrementAndGet();
            account.refund(object.kind.cost());
        }
    }

    /** Frees all objects, children first. A failure to free one does not stop the others. */
    void freeAll() {
        assert scheduler.holdsControlLock();
        for (ClientResource object : objects.values().stream()
                .sorted(Comparator.comparing(each -> each.kind))
                .toList()) {
            if (find(object.id) == object) {
                remove(object);
                Log.runLoggingFailure(object::destroy);
            }
        }
    }

    /** Charges for pinned memory, and returns the action that refunds it. */
    Runnable chargePinned(long bytes) {
        assert scheduler.holdsControlLock();
        if (bytes > limits.pinnedBytes() - pinnedBytes.get()) {
            throw exhausted(
                    "has " + pinnedBytes + " bytes pinned, and may not pin " + bytes + " more", "client_max_pinned_mb");
        }
        pinnedBytes.addAndGet(bytes);
        return () -> pinnedBytes.addAndGet(-bytes);
    }

    /**
     * Charges for a queue, and returns the action that refunds it. An SRQ grows on the data path, so this uses the
     * table's monitor instead of the control lock.
     */
    synchronized Runnable chargeQueue(ResourceCost cost) {
        if (cost.heapBytes() > limits.queueBytes() - queueBytes.get()) {
            throw exhausted("has too many queues, or too deep ones", "client_max_queue_mb");
        }
        Runnable refund = account.charge(cost);
        queueBytes.addAndGet(cost.heapBytes());
        return () -> {
            queueBytes.addAndGet(-cost.heapBytes());
            refund.run();
        };
    }

    Holdings holdings() {
        return new Holdings(
                count(),
                counter(ClientResource.Kind.QP).get(),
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
