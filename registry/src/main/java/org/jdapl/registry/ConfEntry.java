package org.jdapl.registry;

import org.jdapl.dat.spi.RegistryEntry;

/** A well-formed line. */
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

    /** What C tells entries apart by. */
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
