package org.jdapl.internal.proxy.server.resource;

import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.Holdings;
import org.jspecify.annotations.Nullable;

/** A client's objects by id, their lifetimes, and the accounting of their costs. Any thread may look up an object. */
final class ResourceTable {
    // Roughly how much heap an entry of a work queue takes, and each of its segments.
    private static final long ENTRY_BYTES = 128;
    private static final long SEGMENT_BYTES = 40;

    private final ProxyOptions.Limits limits;
    private final ProcessQuota.Account account;
    private final QueueLock lock;
    private final Object control;
    private final Executor workers;

    /** One until the table is closed, and one for each object from before its creation until it has been freed. */
    private final References unfreed = new References();

    private final ConcurrentIntMap<ClientResource> objects = new ConcurrentIntMap<>();
    private final Map<ClientResource.Kind, AtomicInteger> counts = new EnumMap<>(ClientResource.Kind.class);
    private final AtomicLong pinnedBytes = new AtomicLong();
    private final AtomicLong queueBytes = new AtomicLong();
    private int lastId;
    private boolean closed;

    ResourceTable(
            ProxyOptions.Limits limits,
            ProcessQuota.Account account,
            QueueLock lock,
            Object control,
            Executor workers) {
        this.limits = limits;
        this.account = account;
        this.lock = lock;
        this.control = control;
        this.workers = workers;
        Arrays.stream(ClientResource.Kind.values()).forEach(kind -> counts.put(kind, new AtomicInteger()));
    }

    static ResourceCost costOfQueue(int depth, int maxSegments) {
        return ResourceCost.ofHeap(RingMath.sizeFor(depth) * (ENTRY_BYTES + SEGMENT_BYTES * maxSegments));
    }

    /** Creates an object with a new id, or throws if the client may have no more. The constructor must not wait. */
    <T extends ClientResource> T create(
            ClientResource.Kind kind, List<ClientResource> parents, IntFunction<T> constructor) {
        int id = newId();
        return construct(kind, parents, () -> constructor.apply(id)).get();
    }

    /** Like {@link #create}, but the constructor runs on a worker, without the control lock. Returns the reply. */
    CompletableFuture<Envelope> createOnWorker(
            ClientResource.Kind kind, List<ClientResource> parents, IntFunction<ClientResource> constructor) {
        int id = newId();
        return CompletableFuture.supplyAsync(construct(kind, parents, () -> constructor.apply(id)), workers)
                .thenApply(ClientResource::describe);
    }

    /** Adds a CQ, whose id follows from its doorbell. */
    ClientCompletionQueue addCq(Supplier<ClientCompletionQueue> constructor) {
        return construct(ClientResource.Kind.CQ, List.of(), constructor).get();
    }

    @Nullable
    ClientResource find(int id) {
        return objects.get(id);
    }

    <T extends ClientResource> T get(int id, Class<T> type) {
        ClientResource object = find(id);
        if (!type.isInstance(object)) {
            throw new DatException(
                    ReturnType.INVALID_HANDLE,
                    "the proxy has no object of the expected kind for this client with the id " + id);
        }
        return type.cast(object);
    }

    /**
     * Frees an object for its client, or throws if it is in use. An unknown id is no error, since a connection may have
     * ended just before its client abandoned it.
     */
    CompletableFuture<Void> free(int id) {
        assert Thread.holdsLock(control);
        ClientResource object = find(id);
        if (object == null) {
            return Futures.done();
        }
        object.requireUnused();
        return release(object);
    }

    /** Releases an object unless that has been done, and returns a future that completes when it has been freed. */
    CompletableFuture<Void> release(ClientResource object) {
        return end(object, ClientResource::release);
    }

    /** Removes an object that has ended by itself, and needs no release. */
    @SuppressWarnings("FutureReturnValueIgnored") // Such an object is freed at once.
    void remove(ClientResource object) {
        end(object, ended -> Futures.done());
    }

    /** Releases all objects, and those still being created. The future completes when all have been freed. */
    @SuppressWarnings("FutureReturnValueIgnored") // The table's own future covers each object.
    CompletableFuture<Void> close() {
        assert Thread.holdsLock(control);
        closed = true;
        objects.values().stream()
                .sorted(Comparator.comparing(each -> each.kind))
                .forEach(this::release);
        unfreed.drop();
        return unfreed.allDropped();
    }

    /** Charges for pinned memory, and returns the action that refunds it. */
    synchronized Runnable chargePinned(long bytes) {
        if (bytes > limits.pinnedBytes() - pinnedBytes.get()) {
            throw exhausted(
                    "has " + pinnedBytes + " bytes pinned, and may not pin " + bytes + " more", "client_max_pinned_mb");
        }
        pinnedBytes.addAndGet(bytes);
        return () -> pinnedBytes.addAndGet(-bytes);
    }

    /** Charges for a queue, and returns the action that refunds it. The caller may hold any lock. */
    synchronized Runnable chargeQueue(ResourceCost cost) {
        if (cost.heapBytes() > limits.queueBytes() - queueBytes.get()) {
            throw exhausted(
                    "has " + queueBytes + " bytes of queues, and may not have " + cost.heapBytes() + " more",
                    "client_max_queue_mb");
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

    private int newId() {
        assert Thread.holdsLock(control);
        if (count() >= limits.objects()) {
            throw exhausted("has reached its limit of " + limits.objects() + " objects", "client_max_objects");
        }
        do {
            lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
        } while (objects.get(lastId) != null);
        return lastId;
    }

    /** Reserves an object's cost and its parents, and returns the step that makes and publishes it on any thread. */
    private <T extends ClientResource> Supplier<T> construct(
            ClientResource.Kind kind, List<ClientResource> parents, Supplier<T> constructor) {
        assert Thread.holdsLock(control);
        Runnable unused = account.charge(kind.cost());
        unfreed.retain();
        parents.forEach(parent -> parent.references.retain());
        count(kind, parents, 1);
        return () -> {
            T object;
            try (Rollback rollback = new Rollback()) {
                rollback.add(() -> refund(kind, parents));
                rollback.add(() -> count(kind, parents, -1));
                object = constructor.get();
                rollback.commit();
            }
            publish(object, parents);
            return object;
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The table's own future covers the object.
    private void publish(ClientResource object, List<ClientResource> parents) {
        synchronized (control) {
            object.parents = parents;
            objects.put(object.id, object);
            if (closed) {
                release(object);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks log their failures.
    private CompletableFuture<Void> end(
            ClientResource object, Function<ClientResource, CompletableFuture<Void>> release) {
        assert Thread.holdsLock(control);
        if (find(object.id) == object) {
            // Under the queue lock, no post is still being decoded with the object.
            lock.run(() -> objects.remove(object.id));
            count(object.kind, object.parents, -1);
            object.references
                    .allDropped()
                    .thenRunAsync(() -> finish(object), object.kind.isSlowToFree() ? workers : Runnable::run);
            CompletableFuture.completedFuture(object).thenCompose(release).whenComplete((done, error) -> {
                if (error != null) {
                    Log.taskFailed(Futures.causeOf(error));
                }
                object.references.drop();
            });
        }
        return object.freed;
    }

    private void finish(ClientResource object) {
        Log.runLoggingFailure(object::free);
        refund(object.kind, object.parents);
        object.freed.complete(null);
    }

    private void refund(ClientResource.Kind kind, List<ClientResource> parents) {
        account.refund(kind.cost());
        parents.forEach(parent -> parent.references.drop());
        unfreed.drop();
    }

    private void count(ClientResource.Kind kind, List<ClientResource> parents, int change) {
        synchronized (control) {
            counter(kind).addAndGet(change);
            parents.forEach(parent -> parent.children += change);
        }
    }

    private int count() {
        return counts.values().stream().mapToInt(AtomicInteger::get).sum()
                - counter(ClientResource.Kind.CQ).get();
    }

    private AtomicInteger counter(ClientResource.Kind kind) {
        return Objects.requireNonNull(counts.get(kind));
    }

    private static DatException exhausted(String what, String option) {
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "in the proxy, this adapter " + what + "; close objects that are not needed, or raise " + option
                        + " in mpxyd.conf");
    }
}
