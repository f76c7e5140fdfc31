package org.jdapl.tools.pair;

import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServiceType;
import org.jdapl.tools.cli.CommandException;

/** Refuses flags that ask more of an adapter than it has. */
public final class Requirements {
    private Requirements() {}

    /** Fails unless an adapter can connect endpoints of a kind. */
    public static void requireConnects(InterfaceAdapter adapter, ServiceType type) {
        if (type == ServiceType.DATAGRAM && !adapter.attributes().supports(Capability.DATAGRAM_CONNECT)) {
            throw new CommandException(adapter.name() + " cannot connect datagram endpoints, which -u needs");
        }
    }

    /** Fails unless an adapter can move as many bytes at once as an option asks for. */
    public static void requireTransfer(InterfaceAdapter adapter, String option, long size) {
        long most = adapter.attributes().maxTransferSize();
        if (size > most) {
            throw new CommandException(
                    option + " is " + size + ", but " + adapter.name() + " moves at most " + most + " bytes at a time");
        }
    }
}
