package org.jdapl.tools.perf;

import com.sun.management.ThreadMXBean;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Measures what this JVM allocates, on all its threads, how often it sleeps in a wait, and how long it has spent compiling. */
final class JvmMeter {
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final @Nullable CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    private final Map<Long, Long> othersAtStart = new HashMap<>();
    private final LongSupplier sleeps;
    private long ownAtStart;
    private long sleepsAtStart;

    JvmMeter(LongSupplier sleeps) {
        this.sleeps = sleeps;
        threads.setThreadAllocatedMemoryEnabled(true);
    }

    /** Starts to count. Querying the other threads allocates, so that query lies outside this thread's own readings. */
    void start() {
        sleepsAtStart = sleeps.getAsLong();
        othersAtStart.clear();
        othersAtStart.putAll(otherThreads());
        ownAtStart = threads.getCurrentThreadAllocatedBytes();
    }

    /** Returns the usage since the start, of the threads that are alive now. */
    JvmUsage stop() {
        long bytes = threads.getCurrentThreadAllocatedBytes() - ownAtStart;
        for (Map.Entry<Long, Long> other : otherThreads().entrySet()) {
            bytes += other.getValue() - othersAtStart.getOrDefault(other.getKey(), 0L);
        }
        return new JvmUsage(bytes, sleeps.getAsLong() - sleepsAtStart);
    }

    long compilationMillis() {
        return compiler == null ? 0 : compiler.getTotalCompilationTime();
    }

    private Map<Long, Long> otherThreads() {
        long[] ids = threads.getAllThreadIds();
        long[] bytes = threads.getThreadAllocatedBytes(ids);
        Map<Long, Long> byThread = new HashMap<>();
        for (int i = 0; i < ids.length; i++) {
            if (bytes[i] >= 0 && ids[i] != Thread.currentThread().getId()) {
                byThread.put(ids[i], bytes[i]);
            }
        }
        return byThread;
    }
}
