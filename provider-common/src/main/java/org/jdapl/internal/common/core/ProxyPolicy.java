package org.jdapl.internal.common.core;

import java.util.Objects;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;

/**
 * Whether an entry goes through a proxy.
 *
 * @param locality the locality that the entry or the settings ask for, if any
 */
record ProxyPolicy(boolean proxied, Optional<Locality> locality) {
    static ProxyPolicy of(PlatformParameters field, Settings settings) {
        boolean proxied = settings.isOn(Setting.DAPL_MCM_ALWAYS_PROXY) || field.proxied();
        return settings.isOn(Setting.DAPL_MCM_MFO)
                ? new ProxyPolicy(true, Optional.of(Locality.MFO))
                : new ProxyPolicy(proxied, field.locality());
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

    private static ProxyConnector findConnector() {
        try {
            return ServiceLoader.load(ProxyConnector.class, ProxyConnector.class.getClassLoader())
                    .findFirst()
                    .orElseThrow(() -> new DatException(
                            ReturnType.PROVIDER_NOT_FOUND,
                            "an entry that goes through a proxy needs jdapl-provider-proxy on the class path"));
        } catch (ServiceConfigurationError e) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    "cannot load the proxy client (jdapl-provider-proxy): "
                            + Objects.requireNonNullElse(e.getCause(), e),
                    e);
        }
    }
}
