package org.jdapl.tests.faults;

import java.io.IOException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jdapl.tests.support.Proc;

/**
 * What this process holds.
 *
 * @param nativeKib resident memory that is no file's, less the heap, which is touched at the start
 * @param heapKib what is in use, which says something only after a collection
 */
record Footprint(long descriptors, long threads, long mappings, long nativeKib, long heapKib) implements Serializable {
    static Footprint now(boolean collects) throws IOException {
        if (collects) {
            System.gc();
        }
        Runtime runtime = Runtime.getRuntime();
        long resident = Long.parseLong(Proc.status("RssAnon").replaceAll("\\D", ""))
                + Long.parseLong(Proc.status("RssShmem").replaceAll("\\D", ""));
        return new Footprint(
                Proc.descriptors().size(),
                ManagementFactory.getThreadMXBean().getThreadCount(),
                Files.readAllLines(Path.of("/proc/self/maps")).size(),
                resident - (runtime.totalMemory() >> 10),
                (runtime.totalMemory() - runtime.freeMemory()) >> 10);
    }

    /** Collects garbage until that frees no more, since what waits for a cleaner goes only at a later collection. */
    static Footprint afterCollection() throws IOException, InterruptedException {
        Footprint earlier;
        Footprint later = now(true);
        do {
            earlier = later;
            Thread.sleep(100);
            later = now(true);
        } while (later.heapKib < earlier.heapKib);
        return later;
    }

    Footprint minus(Footprint earlier) {
        return new Footprint(
                descriptors - earlier.descriptors,
                threads - earlier.threads,
                mappings - earlier.mappings,
                nativeKib - earlier.nativeKib,
                heapKib - earlier.heapKib);
    }
}
