package org.jdapl.dat;

/**
 * An open port of a device, from which all other DAT objects are created (C's interface adapter, IA). Open an adapter
 * with {@code org.jdapl.registry.Dat.open}.
 *
 * <p>{@link #close} is DAT's abrupt close, which also closes every object that was created from the adapter.
 * {@link #closeGracefully} instead throws if any such object is still open.
 */
public interface InterfaceAdapter extends DatObject {
    /** Returns the name of the {@code dat.conf} entry that this adapter was opened from. */
    String name();

    /** Returns the address at which peers reach this adapter ({@code dat_ia_query}). */
    IaAddress address();

    /** Returns the limits and capabilities of the device and the provider ({@code dat_ia_query}). */
    AdapterAttributes attributes();

    /**
     * Returns the dispatcher for asynchronous events, which report errors and conditions that belong to no single
     * operation. This dispatcher closes only when the adapter closes.
     */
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
     * @param qualifier a positive number. The values 1 to 64535 are portable between providers, though some providers
     *     need privileges for values below 1024. A larger value is mapped to a 16-bit port in the same way as in C, so
     *     two such qualifiers can collide
     * @param requests the dispatcher that gets a {@link EventType#CONNECTION_REQUEST} for each peer that connects
     * @throws DatException {@code CONN_QUAL_IN_USE} if something already listens on the qualifier
     */
    PublicServicePoint createPublicServicePoint(long qualifier, EventDispatcher requests);

    /**
     * Listens on any free qualifier from 1024 up ({@code dat_psp_create_any}). {@link ServicePoint#qualifier} returns
     * the qualifier that was chosen.
     */
    PublicServicePoint createPublicServicePoint(EventDispatcher requests);

    /**
     * Listens on a qualifier, and creates an endpoint for each connection request ({@code dat_psp_create} with the
     * provider flag). {@link ConnectionRequest#endpoint} returns that endpoint, which you can modify and post receives
     * on before you accept. The service point closes when the zone closes, or when a dispatcher or queue in the options
     * closes.
     *
     * @param options the options of the new endpoints, which must be reliable. Requests from datagram endpoints are
     *     rejected
     */
    PublicServicePoint createPublicServicePoint(
            long qualifier, EventDispatcher requests, ProtectionZone zone, EndpointOptions options);

    /** Listens on any free qualifier, and creates an endpoint for each connection request. */
    PublicServicePoint createPublicServicePoint(EventDispatcher requests, ProtectionZone zone, EndpointOptions options);

    /**
     * Listens for a single connection request, on behalf of the given endpoint ({@code dat_rsp_create}). The endpoint
     * must be reliable and unconnected, and becomes {@link EndpointState#RESERVED}.
     */
    ReservedServicePoint createReservedServicePoint(long qualifier, EventDispatcher requests, Endpoint endpoint);

    /**
     * Returns the total counters of all objects that this adapter has had since it was opened. This method also works
     * after the adapter is closed.
     */
    Counters counters();

    /**
     * Closes this adapter only if every object that was created from it is already closed ({@code dat_ia_close} with
     * the graceful flag). Use this method to check for leaks.
     *
     * @throws DatException {@code INVALID_STATE} if an object is still open. The message names the open objects
     */
    void closeGracefully();
}
