package org.jdapl.dat.spi;

import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;

/**
 * Opens the adapters of one or more libraries named in {@code dat.conf}. The registry finds providers with
 * {@link java.util.ServiceLoader} when an entry is opened, so a constructor must be cheap and load no native code.
 */
public interface Provider {
    /**
     * Returns the library names that this provider implements, with no directory or suffix, such as
     * {@code libdaplomcm}.
     */
    Set<String> libraries();

    /**
     * Opens a new adapter. The same entry may be open many times.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if the device or port is missing, naming those that exist
     */
    InterfaceAdapter open(RegistryEntry entry);

    /**
     * Returns the attributes that {@link #open} would give, and keeps nothing open. A provider may override this with a
     * cheaper query.
     */
    default AdapterAttributes query(RegistryEntry entry) {
        try (InterfaceAdapter adapter = open(entry)) {
            return adapter.attributes();
        }
    }
}
