package org.jdapl.tests.nio.peers;

import java.io.Serializable;
import org.jdapl.tests.support.Proc;

/**
 * What this process holds.
 *
 * @param heap the bytes in use after a collection
 */
record Holdings(long descriptors, long sharedMappings, long threads, long heap) implements Serializable {
    /** Counts before it collects, since a cleaner would hide a leak from a program that seldom collects. */
    static Holdings now() {
        int descriptors = Proc.descriptors().size();
        int mappings = Proc.sharedMappings().size();
        int threads = Thread.getAllStackTraces().size();
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        return new Holdings(descriptors, mappings, threads, runtime.totalMemory() - runtime.freeMemory());
    }
}
