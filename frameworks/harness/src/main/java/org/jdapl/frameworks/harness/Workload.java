package org.jdapl.frameworks.harness;

import java.io.IOException;

/** A program whose JVMs are up, and do batches of work on demand. */
interface Workload {
    /** Lets the JVMs exit, and returns the bytes of payload that they have sent each other. */
    long stop() throws IOException, InterruptedException;

    @FunctionalInterface
    interface Starter<W extends Workload> {
        W start(Jvms jvms) throws IOException, InterruptedException;
    }
}
