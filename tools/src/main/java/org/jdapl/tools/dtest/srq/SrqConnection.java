package org.jdapl.tools.dtest.srq;

import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.LocalMemoryRegion;
import org.jspecify.annotations.Nullable;

/** One connection of the test: an endpoint, and for datagrams the address handle of its peer. */
record SrqConnection(int index, Endpoint endpoint, @Nullable AddressHandle peer) {
    void send(LocalMemoryRegion region, long offset, int length, long cookie) {
        if (peer == null) {
            endpoint.postSend(region, offset, length, cookie);
        } else {
            endpoint.postSendTo(peer, region, offset, length, cookie);
        }
    }

    boolean received(Event receive) {
        return receive.endpoint().equals(endpoint) && (peer == null || receive.isFrom(peer));
    }
}
