package org.jdapl.internal.common.device;

import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.device.address.Gid;

/**
 * The limits of a port. The methods of the same names in {@link org.jdapl.dat.AdapterAttributes} explain them.
 *
 * @param maxReceiveDepth the deepest receive queue, which can be deeper than a request queue
 * @param maxReadSegments the most segments of an RDMA read, which can be fewer than those of other operations
 * @param mtu in bytes; also the largest datagram
 * @param iwarp whether the transport is iWARP, which the proxy does not serve
 */
public record DeviceAttributes(
        String name,
        int port,
        int maxQueueDepth,
        @NotSent int maxReceiveDepth,
        int maxSegments,
        @NotSent int maxReadSegments,
        long maxTransferSize,
        int maxRdmaReads,
        int maxCompletions,
        int mtu,
        Set<Capability> capabilities,
        Identity identity,
        ObjectLimits objects,
        @NotSent boolean iwarp) {

    /** Describes a device that has one limit on depths and one on segments, and whose transport is not iWARP. */
    public DeviceAttributes(
            String name,
            int port,
            int maxQueueDepth,
            int maxSegments,
            long maxTransferSize,
            int maxRdmaReads,
            int maxCompletions,
            int mtu,
            Set<Capability> capabilities,
            Identity identity,
            ObjectLimits objects) {
        this(
                name,
                port,
                maxQueueDepth,
                maxQueueDepth,
                maxSegments,
                maxSegments,
                maxTransferSize,
                maxRdmaReads,
                maxCompletions,
                mtu,
                capabilities,
                identity,
                objects,
                false);
    }

    /** Returns the capabilities that follow from the transport. A proxy of the first release would not state them. */
    public Set<Capability> transportCapabilities() {
        return iwarp
                ? Set.of()
                : Set.of(
                        Capability.SEND_WAITS_FOR_RECEIVE,
                        Capability.READ_WITHOUT_REMOTE_WRITE,
                        Capability.ACKNOWLEDGED_COMPLETIONS);
    }

    /**
     * The identity of a device.
     *
     * @param gid unknown if each open of the device gets a GID of its own
     * @param oneHost whether the fabric is this host only, in which case the device has a {@link QualifierDirectory}
     */
    public record Identity(String hardware, String firmwareVersion, long nodeGuid, Gid gid, boolean oneHost) {}

    /** How many objects of each kind the device can have, and how large they can be. */
    public record ObjectLimits(
            int zones,
            int queuePairs,
            int completionQueues,
            int regions,
            long regionLength,
            int windows,
            int srqs,
            int srqDepth,
            int srqSegments) {}

    /**
     * Returns these attributes with the lower limits that a proxy imposes. Its protocol has one limit on segments, which
     * must hold for reads, and one on depths. A request queue that is too deep is refused as it is created.
     */
    public DeviceAttributes narrowed(long transferSize, Set<Capability> offered, ObjectLimits limits) {
        return new DeviceAttributes(
                name,
                port,
                maxReceiveDepth,
                maxReadSegments,
                transferSize,
                maxRdmaReads,
                maxCompletions,
                mtu,
                offered,
                identity,
                limits);
    }
}
