package org.jdapl.internal.mcm;

import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.device.FabricAddress;

/** A queue pair on the fabric. */
record QueuePairAddress(FabricAddress port, int number) {
    static QueuePairAddress of(IaAddress address) {
        return new QueuePairAddress(FabricAddress.of(address), address.queuePair());
    }

    /** Tells whether two addresses can be the same queue pair, although one may lack its GID. */
    boolean matches(QueuePairAddress other) {
        return number == other.number && port.matches(other.port);
    }
}
