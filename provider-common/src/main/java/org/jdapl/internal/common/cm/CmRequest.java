package org.jdapl.internal.common.cm;

import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;

/**
 * A peer's connection request. The receiver calls exactly one of {@link #accept}, {@link #reject} and {@link #refuse},
 * with the control lock, and may do so while the request is being delivered.
 */
public interface CmRequest {
    IaAddress remoteAddress();

    byte[] privateData();

    /** Returns the service type of the peer's endpoint. Only an endpoint of that type may accept the request. */
    default ServiceType serviceType() {
        return ServiceType.RELIABLE;
    }

    /**
     * Connects the owner's queue pair and replies. If this method throws, the request is still unanswered. Otherwise
     * the owner is notified of the outcome after this call has returned, even if the peer has already given up.
     */
    CmConnection accept(CmEndpoint owner, byte[] privateData);

    /** Rejects the request on behalf of the application, which the peer sees as {@code PEER_REJECTED}. */
    void reject(byte[] privateData);

    /** Rejects a request that the provider could not take, which the peer sees as {@code NON_PEER_REJECTED}. */
    void refuse();
}
