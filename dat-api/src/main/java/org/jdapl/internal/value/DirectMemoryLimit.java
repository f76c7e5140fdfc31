package org.jdapl.internal.value;

import java.lang.management.ManagementFactory;

/** The JVM's limit on direct buffers, which no method of the JDK reports. */
public final class DirectMemoryLimit {
    private static final String FLAG = "-XX:MaxDirectMemorySize=";

    /** The value of {@code -XX:MaxDirectMemorySize}, or its default, which is the maximum size of the heap. */
    public static final long BYTES = read();

    private DirectMemoryLimit() {}

    private static long read() {
        long heap = Runtime.getRuntime().maxMemory();
        try {
            return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                    .filter(argument -> argument.startsWith(FLAG))
                    .reduce((earlier, later) -> later)
                    .map(argument -> Values.size(argument.substring(FLAG.length())))
                    .orElse(heap);
        } catch (LinkageError | SecurityException | BadValueException unknown) {
            // The runtime may lack the module java.management.
            return heap;
        }
    }
}
