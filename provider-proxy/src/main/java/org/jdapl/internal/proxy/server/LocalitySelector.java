package org.jdapl.internal.proxy.server;

import java.util.EnumSet;
import java.util.ServiceLoader;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.core.ProxyConnector;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.Wish;

/** What the proxy makes of a client's wish: the provider, the locality, and the limits that it gets. */
public final class LocalitySelector {
    /** The client's adapter has one of its own. */
    private static final int MAX_DISPATCHERS = ProxyDoorbellPage.MAX_QUEUES - 1;

    public final RegistryEntry entry;
    public final AbstractProvider provider;
    public final Locality locality;

    private final ProxyServer server;

    private record WishedEntry(String name, String library, String adapterParameters) implements RegistryEntry {
        @Override
        public int majorVersion() {
            return 2;
        }

        @Override
        public int minorVersion() {
            return 0;
        }

        @Override
        public boolean isThreadSafe() {
            return true;
        }

        @Override
        public String platformParameters() {
            return "";
        }

        @Override
        public String source() {
            return "a client of the proxy";
        }
    }

    LocalitySelector(Wish wish, ProxyServer server) {
        this.server = server;
        // The name goes into every line of the log.
        entry = new WishedEntry(wish.name().replaceAll("\\p{C}", "?"), wish.library(), wish.adapterParameters());
        provider = ServiceLoader.load(Provider.class, LocalitySelector.class.getClassLoader()).stream()
                .filter(found -> AbstractProvider.class.isAssignableFrom(found.type()))
                .map(found -> (AbstractProvider) found.get())
                .filter(candidate -> candidate.libraries().contains(wish.library()))
                .findFirst()
                .orElseThrow(() -> new DatException(
                        ReturnType.PROVIDER_NOT_FOUND, "the proxy has no provider for the library " + wish.library()));
        boolean sameFabric = wish.reachesDevice()
                && RequestChecks.inProxy(() -> provider.locate(entry).driver().fabric(server.settings))
                        .equals(wish.fabric());
        locality = choose(wish, sameFabric, provider.hasLocalities(), server.options.proxyIn());
    }

    static Locality choose(Wish wish, boolean canReceive, boolean hasLocalities, boolean proxyIn) {
        if (wish.wanted() == Locality.MSS && !(hasLocalities && canReceive)) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the locality MSS needs "
                            + (hasLocalities
                                    ? "a process that can open the proxy's device and lock memory"
                                    : "an mcm entry, whose messages have two addresses a side")
                            + "; write just \"proxy\" in field 8");
        }
        if (wish.wanted() != Locality.HST) {
            return wish.wanted();
        }
        if (!canReceive) {
            return Locality.MFO;
        }
        return !hasLocalities || (wish.farFromDevice() && proxyIn) ? Locality.MXS : Locality.MSS;
    }

    Welcome describe() {
        ProxyConnector.Description own = RequestChecks.inProxy(() -> provider.describeLocally(entry, server.settings));
        return welcome(own.device(), own.cm());
    }

    public Welcome welcome(DeviceAttributes device, CmAttributes handshake) {
        ProxyOptions.Caps caps = server.options.caps();
        Set<Capability> capabilities = EnumSet.copyOf(device.capabilities());
        capabilities.removeAll(Set.of(
                Capability.REMOTE_ACCESS_TO_ANY_MEMORY,
                Capability.ON_DEMAND_PAGING,
                Capability.IMPLICIT_ON_DEMAND_PAGING));
        if (locality == Locality.MSS) {
            capabilities.remove(Capability.MEMORY_WINDOWS);
        }
        DeviceAttributes.ObjectLimits most = device.objects();
        int objects = caps.objects();
        long regionLength = Math.min(most.regionLength(), caps.pinnedBytes());
        DeviceAttributes.ObjectLimits limits = new DeviceAttributes.ObjectLimits(
                Math.min(most.zones(), objects),
                Math.min(most.queuePairs(), objects),
                Math.min(most.completionQueues(), MAX_DISPATCHERS),
                Math.min(most.regions(), objects),
                regionLength,
                locality == Locality.MSS ? 0 : Math.min(most.windows(), objects),
                Math.min(most.srqs(), objects),
                most.srqDepth(),
                most.srqSegments());
        long transfer = Math.min(device.maxTransferSize(), Math.min(caps.transferBytes(), regionLength));
        return new Welcome(
                new ProxyConnector.Description(device.narrowed(transfer, capabilities, limits), handshake, locality),
                server.options.segmentBytes());
    }
}
