package org.jdapl.dat;

/**
 * The way to one datagram endpoint, for all datagram endpoints of a zone. Sends that are under way outlast its closing
 * ({@code dat_ib_ud_ah_free}). Make a new one after the address of either port has changed.
 */
public interface AddressHandle extends DatObject {
    /** Returns the zone that this handle belongs to. */
    ProtectionZone zone();

    /** Returns the address of the peer's endpoint. */
    IaAddress address();
}
