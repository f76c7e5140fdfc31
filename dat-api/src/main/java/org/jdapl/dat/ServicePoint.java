package org.jdapl.dat;

/**
 * A listener. Closing it frees the qualifier. Requests that were queued stay valid, and connections stay up.
 */
public interface ServicePoint extends DatObject {
    /** Returns the adapter that listens ({@code dat_psp_query}). */
    InterfaceAdapter adapter();

    /** Returns the qualifier that this service point listens on. */
    long qualifier();

    /** Returns the dispatcher that gets the connection requests. */
    EventDispatcher dispatcher();
}
