package org.jdapl.internal.proxy.server;

import java.util.Optional;

/** What something takes of the proxy's process, at most: memory mappings, descriptors, and bytes of the heap. */
record Cost(long mappings, long descriptors, long heapBytes) {
    static final Cost NONE = new Cost(0, 0, 0);

    static Cost ofHeap(long bytes) {
        return new Cost(0, 0, bytes);
    }

    Cost plus(Cost other) {
        return new Cost(mappings + other.mappings, descriptors + other.descriptors, heapBytes + other.heapBytes);
    }

    Cost times(long factor) {
        return new Cost(mappings * factor, descriptors * factor, heapBytes * factor);
    }

    Cost minus(Cost other) {
        return plus(other.times(-1));
    }

    /** Names a part in which this is more than another, with its remedy. */
    Optional<String> excessOver(Cost other) {
        if (mappings > other.mappings) {
            return Optional.of("memory mappings (sysctl vm.max_map_count)");
        }
        if (descriptors > other.descriptors) {
            return Optional.of("descriptors (its ulimit -n)");
        }
        return heapBytes > other.heapBytes ? Optional.of("heap (its -Xmx)") : Optional.empty();
    }
}
