package org.jdapl.dat;

/**
 * The destination of a datagram: the network path to one remote datagram endpoint (an address handle, AH, in verbs).
 * Every datagram endpoint of the handle's zone can pass the handle to {@link Endpoint#postSendTo}.
 *
 * <p>Closing a handle ({@code dat_ib_ud_ah_free}) does not affect sends that are already posted. If the address of the
 * local or the remote port changes, create a new handle.
 */
public interface AddressHandle extends DatObject {
    /** Returns the zone that this handle belongs to. */
    ProtectionZone zone();

    /** Returns the address of the peer's endpoint. */
    IaAddress address();
}
