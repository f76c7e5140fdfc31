package org.jdapl.internal.proxy.server;

/** Something that the proxy holds for a client. */
abstract class Served {
    /** The kinds, in the order in which a session's end frees them. */
    enum Kind {
        LISTENER,
        REQUEST,
        CONNECTION,
        WINDOW,
        PAIR,
        POOL,
        ROUTE,
        REGION,
        ZONE
    }

    final Kind kind;
    final int id;

    Served(Kind kind, int id) {
        this.kind = kind;
        this.id = id;
    }

    /** Throws if something else still needs it. */
    void requireUnused() {}

    /** With the control lock: frees it. No post can name it any more. */
    abstract void release();
}
