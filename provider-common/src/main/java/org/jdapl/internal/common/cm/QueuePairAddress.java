package org.jdapl.internal.common.cm;

import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.address.FabricAddress;

/** A queue pair on the fabric. */
public record QueuePairAddress(FabricAddress port, int number) {
    private static final int MAX_NUMBER = 0xff_ffff;

    public static QueuePairAddress of(IaAddress address) {
        return new QueuePairAddress(FabricAddress.of(address), address.queuePair());
    }

    /** Tells whether a queue pair can have this number, or any of several that are joined by a bitwise or. */
    public static boolean isValid(int number) {
        return (number & ~MAX_NUMBER) == 0;
    }

    /** Tells whether two addresses can be the same queue pair, although one may lack its GID. */
    public boolean matches(QueuePairAddress other) {
        return number == other.number && port.matches(other.port);
    }

    /** Returns this as the address of a datagram endpoint. */
    public IaAddress toDatagramAddress() {
        return CmAddress.of(this, ServiceType.DATAGRAM).toAdapterAddress();
    }
}
