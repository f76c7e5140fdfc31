package org.jdapl.internal.common.core.event;

import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.core.base.Resource;

/**
 * The part of an address handle that an event compares with the sender of a datagram. It is a class and not an
 * interface, because that comparison is on the data path and a test for a class is cheaper.
 */
public abstract class DatagramPeer extends Resource implements AddressHandle {
    private final QueuePairAddress target;

    protected DatagramPeer(Resource zone, QueuePairAddress target) {
        super(Kind.ADDRESS_HANDLE, zone);
        this.target = target;
    }

    @Override
    public final IaAddress address() {
        return target.toDatagramAddress();
    }

    final QueuePairAddress target() {
        return target;
    }
}
