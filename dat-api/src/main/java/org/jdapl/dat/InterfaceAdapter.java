package org.jdapl.dat;

/** An open port of a device, and the root of all other objects (C's IA). {@link #close} is an abrupt close. */
public interface InterfaceAdapter extends DatObject {
    /** Returns the name of the registry entry that was opened. */
    String name();

    /** Returns the address at which peers reach this adapter ({@code dat_ia_query}). */
    IaAddress address();

    /** Returns the limits and capabilities of the device and the provider ({@code dat_ia_query}). */
    AdapterAttributes attributes();

    /** Returns the dispatcher for errors that belong to no operation. It closes with the adapter only. */
    EventDispatcher asyncDispatcher();

    /** Creates a protection zone ({@code dat_pz_create}). */
    ProtectionZone createProtectionZone();

    /**
     * Creates a dispatcher that can take every kind of event ({@code dat_evd_create}).
     *
     * @param capacity see {@link EventDispatcher#capacity}
     */
    EventDispatcher createEventDispatcher(int capacity);

    /** Creates an object on which one thread waits for several dispatchers ({@code dat_cno_create}). */
    NotificationObject createNotificationObject();

    /**
     * Listens on a connection qualifier, DAT's port number ({@code dat_psp_create}).
     *
     * @param qualifier 1 to 64535 are portable; a larger one is folded into 16 bits as C does
     * @param requests gets a {@link EventType#CONNECTION_REQUEST} for each peer that connects
     * @throws DatException {@code CONN_QUAL_IN_USE} if something listens there already
     */
    PublicServicePoint createPublicServicePoint(long qualifier, EventDispatcher requests);

    /** Listens on a free qualifier, from 1024 up ({@code dat_psp_create_any}). The service point tells which. */
    PublicServicePoint createPublicServicePoint(EventDispatcher requests);

    /**
     * Listens, and makes an endpoint for each request ({@code dat_psp_create} with the provider flag). That endpoint
     * can be modified and can post receives before the accept. The service point closes when the zone closes, or any
     * object that the options name.
     *
     * @param options of a reliable endpoint; requests of datagram endpoints are rejected
     */
    PublicServicePoint createPublicServicePoint(
            long qualifier, EventDispatcher requests, ProtectionZone zone, EndpointOptions options);

    /** Listens on a free qualifier, and makes an endpoint for each request. */
    PublicServicePoint createPublicServicePoint(EventDispatcher requests, ProtectionZone zone, EndpointOptions options);

    /** Listens for one request, for an unconnected reliable endpoint, which becomes reserved ({@code dat_rsp_create}). */
    ReservedServicePoint createReservedServicePoint(long qualifier, EventDispatcher requests, Endpoint endpoint);

    /** Returns the counters of all objects that this adapter has had since it was opened, even after it is closed. */
    Counters counters();

    /**
     * Closes this adapter only if all that was created from it has been closed, which makes it a check for leaks
     * ({@code dat_ia_close} with the graceful flag).
     *
     * @throws DatException {@code INVALID_STATE}, naming what is still open
     */
    void closeGracefully();
}
