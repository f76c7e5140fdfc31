package org.jdapl.internal.proxy.server.resource;

import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Replies.Created;

/** An object that the proxy holds for a client, and that the client names by an id. */
abstract class ClientResource {
    /** The kinds, in the order in which they are freed at the end of a session. Each has its worst-case cost. */
    enum Kind {
        LISTENER(0, 2),
        REQUEST(0, 1),
        CONNECTION(0, 1),
        WINDOW(0, 0),
        QP(5, 1),
        SRQ(3, 0),
        ADDRESS_HANDLE(2, 1),
        REGION(2, 1),
        PD(1, 0);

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

    /** Returns the reply to the request that created this object. */
    Created describe() {
        return new Created(id);
    }

    /** Throws if another object, or unfinished work, still needs this object. */
    void requireUnused() {}

    /** Frees this object. The caller holds the control lock, and has removed the id so that no post can name it. */
    abstract void destroy();
}
