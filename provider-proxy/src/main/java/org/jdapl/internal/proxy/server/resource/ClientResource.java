package org.jdapl.internal.proxy.server.resource;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;

/**
 * An object that the proxy holds for a client, and that the client names by an id. It ends in two steps. It is released
 * under the control lock, with no waiting. It is freed without that lock, once the release has taken effect and its
 * children have been freed.
 */
abstract class ClientResource {
    /** The kinds, in the order in which they are released at the end of a session. Each has its worst-case cost. */
    enum Kind {
        LISTENER(0, 2),
        REQUEST(0, 1),
        CONNECTION(0, 1),
        WINDOW(0, 0),
        QP(5, 1),
        SRQ(3, 1),
        ADDRESS_HANDLE(2, 1),
        REGION(2, 1),
        PD(1, 0),

        /** A CQ does not count as an object, and is charged for as a queue. */
        CQ(0, 0);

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

        /** Tells whether freeing such an object calls the device, and so may take long. */
        boolean isSlowToFree() {
            return switch (this) {
                case QP, SRQ, REGION, PD, CQ -> true;
                case LISTENER, REQUEST, CONNECTION, WINDOW, ADDRESS_HANDLE -> false;
            };
        }
    }

    final Kind kind;
    final int id;

    /** One until the release has taken effect, and one for each child that has not been freed. */
    final References references = new References();

    final CompletableFuture<Void> freed = new CompletableFuture<>();

    // The table keeps the next two, under the control lock.
    List<ClientResource> parents = List.of();

    /** How many children have not been released. */
    int children;

    ClientResource(Kind kind, int id) {
        this.kind = kind;
        this.id = id;
    }

    /** Returns the reply to the request that created this object. The reply takes over the object's file, if any. */
    Envelope describe() {
        return new Envelope(new Created(id), null);
    }

    /** Throws if another object, or unfinished work, still needs this object. */
    void requireUnused() {
        if (children > 0) {
            throw RequestChecks.invalid("the " + kind + " is in use");
        }
    }

    /**
     * Takes this object out of use. The caller holds the control lock, and has removed the id so that no post can name
     * it.
     *
     * @return a future that completes, on any thread, when the object may be freed
     */
    CompletableFuture<Void> release() {
        return Futures.done();
    }

    /** Frees this object, without the control lock if its kind is slow to free. */
    void free() {}
}
