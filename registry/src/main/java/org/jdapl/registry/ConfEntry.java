package org.jdapl.registry;

import org.jdapl.dat.spi.RegistryEntry;

/** A well-formed line of {@code dat.conf}. */
record ConfEntry(
        String name,
        boolean isKernel,
        int majorVersion,
        int minorVersion,
        boolean isThreadSafe,
        boolean isDefault,
        String library,
        String adapterParameters,
        String platformParameters,
        String source)
        implements RegistryEntry {

    /** Returns the key by which C's registry distinguishes entries. */
    String key() {
        return version() + (isThreadSafe ? " threadsafe " : " nonthreadsafe ") + name;
    }

    String version() {
        return majorVersion + "." + minorVersion;
    }

    boolean isDat20() {
        return majorVersion == 2 && minorVersion == 0;
    }

    @Override
    public String toString() {
        return name + " (" + source + ")";
    }
}
