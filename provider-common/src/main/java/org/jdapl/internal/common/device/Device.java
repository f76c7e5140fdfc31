package org.jdapl.internal.common.device;

import java.net.InetAddress;
import java.util.Optional;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;

/** One open port of a device. */
public interface Device {
    DeviceAttributes attributes();

    /** Returns where peers reach this port now. */
    FabricAddress address();

    /** Returns the address that goes with a local IP address, where the fabric has such a thing. */
    default FabricAddress address(InetAddress local) {
        return address();
    }

    /** Returns the address with the port's first GID, the only one that C DAPL uses. */
    default FabricAddress firstAddress() {
        return address();
    }

    ProtectionDomain createProtectionDomain();

    CompletionQueue createCompletionQueue(QueueLock lock);

    /** Returns the host-wide directory of qualifiers, which only a device whose fabric is one host has. */
    default Optional<QualifierDirectory> directory() {
        return Optional.empty();
    }

    void close();

    /** Hears from any thread, which may hold a queue lock, so it must not block. */
    interface Listener {
        /** An adapter that this one has dealt with, or tried to, is not there. Its last datagrams were reported first. */
        void peerLost(FabricAddress peer);

        /** Something went wrong that belongs to no queue pair. */
        void failed(EventType type, String reason);
    }
}
