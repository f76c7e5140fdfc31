package org.jdapl.internal.common.cm;

import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jspecify.annotations.Nullable;

/** The address of a queue pair on the fabric. */
public record QueuePairAddress(FabricAddress port, int number) {
    private static final int MAX_NUMBER = 0xff_ffff;

    public static QueuePairAddress of(IaAddress address) {
        return new QueuePairAddress(FabricAddress.of(address), address.queuePair());
    }

    /** Tells whether a QP number fits in 24 bits. To check several numbers at once, pass their bitwise or. */
    public static boolean isValid(int number) {
        return (number & ~MAX_NUMBER) == 0;
    }

    /** Tells whether two addresses can name the same queue pair. Either address may lack its GID. */
    public boolean matches(QueuePairAddress other) {
        return number == other.number && port.matches(other.port);
    }

    /** Returns the DAT address of the datagram endpoint that has this queue pair. */
    public IaAddress toDatagramAddress() {
        return CmAddress.of(this, ServiceType.DATAGRAM).toAdapterAddress();
    }

    // Linking the generated forms of these two would slow down the first connection by tens of milliseconds.

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof QueuePairAddress other && port.equals(other.port) && number == other.number;
    }

    @Override
    public int hashCode() {
        return 31 * port.hashCode() + number;
    }
}
