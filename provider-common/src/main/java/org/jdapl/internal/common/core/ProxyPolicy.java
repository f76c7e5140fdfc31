package org.jdapl.internal.common.core;

import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.base.Checks;

/**
 * Whether an entry goes through a proxy.
 *
 * @param locality the locality that the entry or the settings ask for, if any
 */
record ProxyPolicy(boolean proxied, Optional<Locality> locality) {
    private static final String WORD = "proxy";

    static ProxyPolicy of(RegistryEntry entry, Settings settings) {
        boolean proxied = settings.isOn(Setting.DAPL_MCM_ALWAYS_PROXY);
        Optional<Locality> locality = Optional.empty();
        String field = entry.platformParameters().toLowerCase(Locale.ROOT).replaceAll("\\s*=\\s*", "=");
        for (String word : field.split("[\\s,]+", -1)) {
            if (word.startsWith(WORD)) {
                proxied = true;
                locality = word.equals(WORD) ? locality : Optional.of(localityIn(word, entry));
            }
        }
        return settings.isOn(Setting.DAPL_MCM_MFO)
                ? new ProxyPolicy(true, Optional.of(Locality.MFO))
                : new ProxyPolicy(proxied, locality);
    }

    /**
     * Takes the direct way or the way through a proxy.
     *
     * @param mayFallBack whether a proxy may stand in for a device that this process cannot open
     */
    <T> T choose(boolean mayFallBack, Supplier<T> direct, Function<ProxyConnector, T> indirect) {
        if (proxied) {
            return indirect.apply(findConnector());
        }
        try {
            return direct.get();
        } catch (DatException failure) {
            if (mayFallBack && failure.type() != ReturnType.INVALID_PARAMETER) {
                try {
                    return indirect.apply(findConnector());
                } catch (DatException alsoFailed) {
                    failure.addSuppressed(alsoFailed);
                }
            }
            throw failure;
        }
    }

    private static Locality localityIn(String word, RegistryEntry entry) {
        return Stream.of(Locality.MSS, Locality.MXS, Locality.MFO)
                .filter(locality -> word.equalsIgnoreCase(WORD + "=" + locality))
                .findAny()
                .orElseThrow(() -> Checks.invalid("field 8 is \"" + entry.platformParameters()
                        + "\", but must be proxy, proxy=mss, proxy=mxs or proxy=mfo"));
    }

    private static ProxyConnector findConnector() {
        return ServiceLoader.load(ProxyConnector.class, ProxyConnector.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new DatException(
                        ReturnType.PROVIDER_NOT_FOUND,
                        "an entry that goes through a proxy needs jdapl-provider-proxy on the class path"));
    }
}
