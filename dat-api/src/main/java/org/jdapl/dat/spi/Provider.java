package org.jdapl.dat.spi;

import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;

/**
 * An implementation of DAT, which opens the adapters of the {@code dat.conf} entries that name one of its
 * {@linkplain #libraries libraries}. The registry finds providers with {@link java.util.ServiceLoader} whenever an
 * entry is opened, and may create a provider that it does not use. A provider's constructor must therefore be cheap,
 * and must not load native code.
 */
public interface Provider {
    /**
     * Returns the library names that this provider implements, with no directory or suffix, such as
     * {@code libdaplomcm}.
     */
    Set<String> libraries();

    /**
     * Opens a new adapter. Several adapters may be open from the same entry at once.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if the device or port is missing. The message should name the
     *     devices or ports that exist
     */
    InterfaceAdapter open(RegistryEntry entry);

    /**
     * Returns the attributes that an adapter from {@link #open} would have, and leaves nothing open. The default
     * implementation opens and closes an adapter, and a provider may override it with a cheaper query.
     */
    default AdapterAttributes query(RegistryEntry entry) {
        try (InterfaceAdapter adapter = open(entry)) {
            return adapter.attributes();
        }
    }
}
