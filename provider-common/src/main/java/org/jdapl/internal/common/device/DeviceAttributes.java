package org.jdapl.internal.common.device;

import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;

/**
 * The limits of a port. The methods of the same names in {@link AdapterAttributes} explain them.
 *
 * @param mtu in bytes; also the largest datagram
 */
public record DeviceAttributes(
        String name,
        int port,
        int maxQueueDepth,
        int maxSegments,
        long maxTransferSize,
        int maxRdmaReads,
        int maxCompletions,
        int mtu,
        Set<Capability> capabilities) {}
