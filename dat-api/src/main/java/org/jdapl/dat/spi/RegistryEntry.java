package org.jdapl.dat.spi;

/** One line of {@code dat.conf}, with quotes and escapes removed. */
public interface RegistryEntry {
    /** Returns field 1, the name that applications open. */
    String name();

    /** Returns the major part of field 2, the version of the DAT API. */
    int majorVersion();

    /** Returns the minor part of field 2. */
    int minorVersion();

    /** Returns field 3: whether the line calls its C library thread-safe. */
    boolean isThreadSafe();

    /** Returns field 5, the library, as written. */
    String library();

    /** Returns field 7, which is usually a device and a port, such as {@code scif0 1}. */
    String adapterParameters();

    /** Returns field 8, which is usually empty. */
    String platformParameters();

    /** Returns the file and line, for messages. */
    String source();
}
