package org.jdapl.internal.common.device;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.SrqWorkQueue;

/** One open port of a device. */
public interface Device {
    DeviceAttributes attributes();

    /** Returns the address at which peers reach this port now. */
    FabricAddress address();

    /** Returns the address that goes with a local IP address, where the fabric has such a thing. */
    default FabricAddress address(InetAddress local) {
        return address();
    }

    /** Returns the address that a peer is most likely to reach, on a port that has several. */
    default FabricAddress addressToward(FabricAddress peer) {
        return address();
    }

    /** Returns the address with the port's first GID, the only one that C DAPL uses. */
    default FabricAddress firstAddress() {
        return address();
    }

    /** Returns the names of the network interfaces that belong to this port, the best first. */
    default List<String> networkInterfaces() {
        return List.of();
    }

    /** Returns the largest MTU for a new connection, in bytes. The attributes keep the MTU that the port had at the open. */
    default int pathMtu() {
        return attributes().mtu();
    }

    /** Estimates the locked memory that the device's own queues take for a queue pair. */
    default long pinnedBytes(QueuePairSpec spec) {
        return 0;
    }

    /** Estimates the locked memory that the device's own queue takes for an SRQ. */
    default long pinnedBytes(SrqWorkQueue srq) {
        return 0;
    }

    /** Says what is missing for a capability that the attributes lack, as a clause, if the device knows. */
    default Optional<String> whyLacks(Capability capability) {
        return Optional.empty();
    }

    /** Tells the adapter that it can no longer work, for a cause in this device that a user of the device has found. */
    default void reportFailure(String reason) {}

    ProtectionDomain createProtectionDomain();

    CompletionQueue createCompletionQueue(QueueLock lock);

    /** Returns the host-wide directory of qualifiers. Only a device whose fabric is one host has a directory. */
    default Optional<QualifierDirectory> directory() {
        return Optional.empty();
    }

    /**
     * Tells the device that its adapter has begun to close, so that it can cut short its waits for another process.
     * This does not wait.
     */
    default void beginClose() {}

    void close();

    /**
     * Is told of a device's asynchronous events. It may be called on any thread, even under a queue lock, so it must
     * not block.
     */
    interface Listener {
        /**
         * Reports that a peer adapter is gone or was never there. The last datagrams from that adapter have been
         * reported first.
         *
         * @param reason what the device knows, as a clause such as "its process has ended"
         */
        void peerLost(FabricAddress peer, String reason);

        /** Reports a failure that belongs to no queue pair. */
        void failed(EventType type, String reason);
    }
}
