package org.jdapl.internal.proxy.server.resource;

import org.jdapl.internal.proxy.server.quota.ResourceCost;

/** Something that the proxy holds for a client. */
abstract class ClientResource {
    /** The kinds, in the order in which a session's end frees them, with the mappings and descriptors that each may need. */
    enum Kind {
        LISTENER(0, 2),
        REQUEST(0, 1),
        CONNECTION(0, 1),
        WINDOW(0, 0),
        PAIR(5, 1),
        POOL(3, 0),
        ROUTE(2, 1),
        REGION(2, 1),
        ZONE(1, 0);

        private static final long HEAP_BYTES = 2 << 10;

        private final int mappings;
        private final int descriptors;

        Kind(int mappings, int descriptors) {
            this.mappings = mappings;
            this.descriptors = descriptors;
        }

        ResourceCost cost() {
            return new ResourceCost(mappings, descriptors, HEAP_BYTES);
        }
    }

    final Kind kind;
    final int id;

    ClientResource(Kind kind, int id) {
        this.kind = kind;
        this.id = id;
    }

    /** Throws if something else still needs it. */
    void requireUnused() {}

    /** With the control lock: frees it. No post can name it any more. */
    abstract void release();
}
