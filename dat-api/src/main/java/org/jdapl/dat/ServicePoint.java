package org.jdapl.dat;

/**
 * A listener for connection requests on one connection qualifier, DAT's port number. Closing a service point frees the
 * qualifier. Requests that are already queued stay valid, and established connections stay open.
 */
public interface ServicePoint extends DatObject {
    /** Returns the adapter that listens ({@code dat_psp_query}). */
    InterfaceAdapter adapter();

    /** Returns the qualifier that this service point listens on. */
    long qualifier();

    /** Returns the dispatcher that gets the connection requests. */
    EventDispatcher dispatcher();
}
