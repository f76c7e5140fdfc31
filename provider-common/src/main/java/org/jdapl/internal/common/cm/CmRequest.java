package org.jdapl.internal.common.cm;

import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;

/** A peer's request, which gets exactly one of the three answers, possibly while it is being delivered. */
public interface CmRequest {
    IaAddress remoteAddress();

    byte[] privateData();

    /** Returns the kind of the peer's endpoint. The caller accepts only onto that kind. */
    default ServiceType serviceType() {
        return ServiceType.RELIABLE;
    }

    /**
     * Connects the owner's queue pair and replies. It throws with the request still unanswered, or the owner hears the
     * outcome after this call has returned, also if the peer has given up.
     */
    CmConnection accept(CmEndpoint owner, byte[] privateData);

    /** Answers that the application said no. */
    void reject(byte[] privateData);

    /** Answers that the provider could not take the request. */
    void refuse();
}
