package org.jdapl.internal.channel.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.channel.ring.MappedWriter;
import org.jdapl.internal.channel.wait.TaskThread;

/** Makes the rings that have touched pages free them once they rest. Its timer runs only while there are such rings. */
final class RingTrimmer {
    /** Faulting the pages in again costs up to a millisecond, so a ring keeps them through shorter pauses. */
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final TaskThread tasks;

    @GuardedBy("this")
    private final List<MappedWriter> writers = new ArrayList<>();

    RingTrimmer(TaskThread tasks) {
        this.tasks = tasks;
    }

    synchronized void add(MappedWriter writer) {
        if (writers.isEmpty()) {
            tasks.runLater(INTERVAL_NANOS, this::trim);
        }
        writers.add(writer);
    }

    private void trim() {
        List<MappedWriter> due;
        synchronized (this) {
            due = List.copyOf(writers);
            writers.clear();
        }
        due.stream().filter(MappedWriter::trim).forEach(this::add);
    }
}
