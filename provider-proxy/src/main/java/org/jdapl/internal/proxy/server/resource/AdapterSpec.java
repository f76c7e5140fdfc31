package org.jdapl.internal.proxy.server.resource;

import java.util.EnumSet;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.core.ProxyConnector;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Welcome;

/**
 * An adapter that the proxy can open for a client: the entry, its provider, the locality, and the proxy's
 * configuration.
 */
public record AdapterSpec(
        RegistryEntry entry, AbstractProvider provider, Locality locality, Settings settings, ProxyOptions options) {
    /** The client's adapter uses one CQ for its asynchronous dispatcher. */
    private static final int MAX_DISPATCHERS = ProxyDoorbellPage.MAX_CQS - 1;

    /** Returns the attributes that the client would get, without opening the adapter. */
    public Welcome describe() {
        ProxyConnector.Description local = RequestChecks.inProxy(() -> provider.describeLocally(entry, settings));
        return narrow(local.device(), local.cm());
    }

    Transport open(DeviceContext context, Scheduler scheduler) {
        return RequestChecks.inProxy(() -> provider.openLocally(entry, context, scheduler, locality));
    }

    /** Narrows a device's attributes to what works through the proxy, and to the limits for one client. */
    Welcome narrow(DeviceAttributes device, CmAttributes cm) {
        if (device.iwarp()) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the proxy cannot serve the iWARP device " + device.name()
                            + ", since the proxy posts a client's receives to the device with a delay,"
                            + " and on iWARP a send that finds no receive ends the connection; open the device directly");
        }
        Set<Capability> capabilities = EnumSet.copyOf(device.capabilities());
        capabilities.removeAll(Set.of(
                Capability.REMOTE_ACCESS_TO_ANY_MEMORY,
                Capability.ON_DEMAND_PAGING,
                Capability.IMPLICIT_ON_DEMAND_PAGING,
                Capability.DMA_BUF,
                Capability.PEER_MEMORY));
        if (locality == Locality.MSS) {
            capabilities.remove(Capability.MEMORY_WINDOWS);
        }
        ProxyOptions.Limits limits = options.limits();
        DeviceAttributes.ObjectLimits max = device.objects();
        int objects = limits.objects();
        long regionLength = Math.min(max.regionLength(), limits.pinnedBytes());
        DeviceAttributes.ObjectLimits narrowed = new DeviceAttributes.ObjectLimits(
                Math.min(max.zones(), objects),
                Math.min(max.queuePairs(), objects),
                Math.min(max.completionQueues(), MAX_DISPATCHERS),
                Math.min(max.regions(), objects),
                regionLength,
                locality == Locality.MSS ? 0 : Math.min(max.windows(), objects),
                Math.min(max.srqs(), objects),
                max.srqDepth(),
                max.srqSegments());
        long transfer = Math.min(device.maxTransferSize(), Math.min(limits.transferBytes(), regionLength));
        return new Welcome(
                new ProxyConnector.Description(device.narrowed(transfer, capabilities, narrowed), cm, locality),
                options.segmentBytes());
    }
}
