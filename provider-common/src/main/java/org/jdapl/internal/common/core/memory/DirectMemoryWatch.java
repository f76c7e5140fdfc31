package org.jdapl.internal.common.core.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.value.DirectMemoryLimit;
import org.jspecify.annotations.Nullable;

/**
 * Empties the registration caches when the JVM runs short of direct memory. Their limits alone cannot prevent that,
 * since nothing tells how large a buffer a slice keeps alive, or how large the next allocation will be.
 *
 * <p>When {@code allocateDirect} or an automatic arena reaches the JVM's limit, it runs the collector and then retries
 * for half a second. That leaves time to evict and to collect again.
 */
final class DirectMemoryWatch {
    /** Null if the runtime lacks the module java.management, or cannot start it. */
    static final @Nullable DirectMemoryWatch INSTANCE = start();

    /** An allocation that the collection has helped has finished by then. */
    private static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long EVICTION_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Management management = new Management();
    private final Set<Cache> caches = ConcurrentHashMap.newKeySet();

    /** Whether this class has evicted anything since it last ran the collector. */
    private final AtomicBoolean evicted = new AtomicBoolean();

    /** The least use of direct memory since the caches were last emptied. */
    @GuardedBy("this")
    private long baseline;

    /** How many collections each collector had made when this class's last collection ended. */
    private volatile Map<String, Long> countsAfterOwnCollection = Map.of();

    interface Cache {
        /** Starts to evict every entry that is not acquired, without waiting. Returns whether there was any. */
        boolean startToClear();

        /** Tells whether every region that has been closed has let go of its buffer. */
        boolean isSettled();
    }

    private DirectMemoryWatch() {}

    private static @Nullable DirectMemoryWatch start() {
        try {
            return new DirectMemoryWatch();
        } catch (LinkageError | RuntimeException unavailable) {
            return null;
        }
    }

    synchronized void add(Cache cache) {
        if (caches.add(cache) && caches.size() == 1) {
            management.listen();
        }
    }

    synchronized void remove(Cache cache) {
        if (caches.remove(cache) && caches.isEmpty()) {
            management.stopListening();
        }
    }

    /** Empties the caches if direct memory is nearly used up, and its use has grown since that was last done. */
    void check() {
        if (isGrowingNearLimit()) {
            clearCaches();
        }
    }

    private void clearCaches() {
        for (Cache cache : caches) {
            if (cache.startToClear()) {
                evicted.set(true);
            }
        }
    }

    private synchronized boolean isGrowingNearLimit() {
        long used = management.directBytes();
        boolean growing = used > DirectMemoryLimit.BYTES / 4 * 3 && used - baseline > DirectMemoryLimit.BYTES / 16;
        baseline = growing ? used : Math.min(baseline, used);
        return growing;
    }

    private void onExplicitCollection(String collector, long number) {
        Backoff.park(SETTLE_NANOS);
        Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
        // The stack of a virtual thread cannot be seen, so any collection that is not ours may be that of its
        // allocation.
        if (stacks.values().stream().flatMap(Arrays::stream).anyMatch(DirectMemoryWatch::reservesDirectMemory)
                || (number > countsAfterOwnCollection.getOrDefault(collector, 0L)
                        && management.directBytes() > DirectMemoryLimit.BYTES / 16
                        && stacks.keySet().stream().anyMatch(DirectMemoryWatch::carriesVirtualThreads))) {
            clearCaches();
            if (evicted.getAndSet(false)) {
                Backoff.until(() -> caches.stream().allMatch(Cache::isSettled), EVICTION_NANOS);
                System.gc();
                countsAfterOwnCollection = management.collectionCounts();
            }
        }
    }

    private static boolean reservesDirectMemory(StackTraceElement frame) {
        return frame.getMethodName().equals("reserveMemory")
                && frame.getClassName().equals("java.nio.Bits");
    }

    private static boolean carriesVirtualThreads(Thread thread) {
        return thread.getClass().getName().equals("jdk.internal.misc.CarrierThread");
    }

    /** Holds every use of java.management, so that the outer class loads without that module. */
    private final class Management implements NotificationListener {
        private final BufferPoolMXBean pool = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(bean -> bean.getName().equals("direct"))
                .findFirst()
                .orElseThrow();

        private final List<NotificationEmitter> collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(NotificationEmitter.class::isInstance)
                .map(NotificationEmitter.class::cast)
                .toList();

        long directBytes() {
            return pool.getTotalCapacity();
        }

        Map<String, Long> collectionCounts() {
            return ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .collect(Collectors.toMap(
                            GarbageCollectorMXBean::getName, GarbageCollectorMXBean::getCollectionCount));
        }

        void listen() {
            collectors.forEach(collector -> collector.addNotificationListener(this, null, null));
        }

        void stopListening() {
            for (NotificationEmitter collector : collectors) {
                try {
                    collector.removeNotificationListener(this);
                } catch (ListenerNotFoundException e) {
                    throw new IllegalStateException(e);
                }
            }
        }

        @Override
        public void handleNotification(Notification notification, @Nullable Object handback) {
            if (notification.getUserData() instanceof CompositeData collection
                    && collection.containsKey("gcCause")
                    && "System.gc()".equals(collection.get("gcCause"))
                    && collection.get("gcInfo") instanceof CompositeData info) {
                Log.runLoggingFailure(
                        () -> onExplicitCollection((String) collection.get("gcName"), (Long) info.get("id")));
            }
        }
    }
}
