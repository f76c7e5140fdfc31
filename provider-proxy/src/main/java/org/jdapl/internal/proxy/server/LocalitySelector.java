package org.jdapl.internal.proxy.server;

import java.util.ServiceLoader;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.resource.AdapterSpec;
import org.jdapl.internal.proxy.wire.Requests.Wish;

/** Chooses the provider and the locality (MSS, MXS or MFO) for the entry that a client wants to open. */
final class LocalitySelector {
    private LocalitySelector() {}

    static AdapterSpec select(Wish wish, Settings settings, ProxyOptions options) {
        // The name goes into every line of the log, so control characters are replaced.
        RegistryEntry entry =
                new ClientEntry(wish.name().replaceAll("\\p{C}", "?"), wish.library(), wish.adapterParameters());
        AbstractProvider provider = providerOf(wish.library());
        boolean sameFabric = wish.reachesDevice()
                && RequestChecks.inProxy(() -> provider.locate(entry).driver().fabric(settings))
                        .equals(wish.fabric());
        Locality locality = choose(wish, sameFabric, provider.hasLocalities(), options.proxyIn());
        return new AdapterSpec(entry, provider, locality, settings, options);
    }

    static Locality choose(Wish wish, boolean canReceive, boolean hasLocalities, boolean proxyIn) {
        if (wish.wanted() == Locality.MSS && !(hasLocalities && canReceive)) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the locality MSS (the process sends through the proxy, but receives directly) needs "
                            + (hasLocalities
                                    ? "a process that can open the proxy's device and lock memory"
                                    : "an mcm entry, since only mcm lets a side send and receive at different addresses")
                            + "; write just \"proxy\" in field 8 of the dat.conf entry,"
                            + " so that the proxy chooses the locality");
        }
        if (wish.wanted() != Locality.HST) {
            return wish.wanted();
        }
        if (!canReceive) {
            return Locality.MFO;
        }
        return !hasLocalities || (wish.farFromDevice() && proxyIn) ? Locality.MXS : Locality.MSS;
    }

    private static AbstractProvider providerOf(String library) {
        return ServiceLoader.load(Provider.class, LocalitySelector.class.getClassLoader()).stream()
                .filter(found -> AbstractProvider.class.isAssignableFrom(found.type()))
                .map(found -> (AbstractProvider) found.get())
                .filter(candidate -> candidate.libraries().contains(library))
                .findFirst()
                .orElseThrow(() -> new DatException(
                        ReturnType.PROVIDER_NOT_FOUND, "the proxy has no provider for the library " + library));
    }

    /** The part of a client's {@code dat.conf} entry that the proxy needs. */
    private record ClientEntry(String name, String library, String adapterParameters) implements RegistryEntry {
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
}
