package org.jdapl.internal.common.cm;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** The IP addresses of the host that this process runs on. */
public final class LocalAddresses {
    private LocalAddresses() {}

    public static boolean has(InetAddress address) {
        try {
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException e) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "cannot tell whether " + address.getHostAddress() + " is this host (" + e.getMessage()
                            + "); use localhost",
                    e);
        }
    }
}
