package org.jdapl.internal.proxy.server.quota;

import java.util.Optional;

/** The most that an object uses of the proxy's process: memory mappings, descriptors, and bytes of the heap. */
public record ResourceCost(long mappings, long descriptors, long heapBytes) {
    static final ResourceCost NONE = new ResourceCost(0, 0, 0);

    public static ResourceCost ofHeap(long bytes) {
        return new ResourceCost(0, 0, bytes);
    }

    public ResourceCost plus(ResourceCost other) {
        return new ResourceCost(
                mappings + other.mappings, descriptors + other.descriptors, heapBytes + other.heapBytes);
    }

    ResourceCost times(long factor) {
        return new ResourceCost(mappings * factor, descriptors * factor, heapBytes * factor);
    }

    ResourceCost minus(ResourceCost other) {
        return plus(other.times(-1));
    }

    /** Names a resource of which this cost has more than another cost, and the limit to raise for it. */
    Optional<String> excessOver(ResourceCost other) {
        if (mappings > other.mappings) {
            return Optional.of("memory mappings (sysctl vm.max_map_count)");
        }
        if (descriptors > other.descriptors) {
            return Optional.of("descriptors (ulimit -n)");
        }
        return heapBytes > other.heapBytes ? Optional.of("heap (-Xmx)") : Optional.empty();
    }
}
