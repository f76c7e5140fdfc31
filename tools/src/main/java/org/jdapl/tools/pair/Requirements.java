package org.jdapl.tools.pair;

import org.jdapl.dat.Capability;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServiceType;
import org.jdapl.tools.cli.CommandException;

/** Rejects flags that ask for more than an adapter supports. */
public final class Requirements {
    private Requirements() {}

    /** Fails unless an adapter can connect endpoints of a kind. */
    public static void requireConnects(InterfaceAdapter adapter, ServiceType type) {
        if (type == ServiceType.DATAGRAM && !adapter.attributes().supports(Capability.DATAGRAM_CONNECT)) {
            throw new CommandException(adapter.name() + " cannot connect datagram endpoints, which -u needs");
        }
    }

    /** Returns the address of the server that an option names, and fails unless the adapter can find a server by it. */
    public static IaAddress requireFindable(InterfaceAdapter adapter, String option, IaAddress server) {
        if (!server.isFabric() && !adapter.attributes().supports(Capability.HOST_ADDRESSING)) {
            throw new CommandException(adapter.name() + " cannot find a server by its host name or IP address; give "
                    + option + " the Local Address that the server prints");
        }
        return server;
    }

    /** Fails unless an adapter can move as many bytes at once as an option asks for. */
    public static void requireTransfer(InterfaceAdapter adapter, String option, long size) {
        long max = adapter.attributes().maxTransferSize();
        if (size > max) {
            throw new CommandException(
                    option + " is " + size + ", but " + adapter.name() + " moves at most " + max + " bytes at a time");
        }
    }
}
