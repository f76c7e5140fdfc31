package org.jdapl.internal.common.device;

/** Where datagrams go: an address handle and a queue pair number. */
public interface Route {
    /** Frees it. No send that uses it may be unfinished. */
    void close();
}
