package org.jdapl.dat;

/**
 * The path to one datagram endpoint (an address handle, AH, in verbs). All datagram endpoints of a zone can use it.
 * Closing it ({@code dat_ib_ud_ah_free}) does not affect sends that are already posted. Create a new handle after the
 * address of either port has changed.
 */
public interface AddressHandle extends DatObject {
    /** Returns the zone that this handle belongs to. */
    ProtectionZone zone();

    /** Returns the address of the peer's endpoint. */
    IaAddress address();
}
