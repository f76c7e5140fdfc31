package org.jdapl.dat.spi;

/**
 * One line of {@code dat.conf}, with quotes and escapes removed. A line has eight fields, which are numbered from 1:
 *
 * <pre>
 * ofa-v2-scif0-m u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 "scif0 1" ""
 * </pre>
 */
public interface RegistryEntry {
    /** Returns field 1, the name that applications open. */
    String name();

    /** Returns the major version of the DAT API from field 2, such as 2 for {@code u2.0}. */
    int majorVersion();

    /** Returns the minor version of the DAT API from field 2, such as 0 for {@code u2.0}. */
    int minorVersion();

    /** Tells whether field 3 marks the entry's C library as {@code threadsafe}. */
    boolean isThreadSafe();

    /** Returns field 5 as written: the name of the library, which selects the {@link Provider}. */
    String library();

    /** Returns field 7, which is usually a device and a port, such as {@code scif0 1}. */
    String adapterParameters();

    /** Returns field 8, which is usually empty. */
    String platformParameters();

    /** Returns the file name and line number of this entry, for use in messages. */
    String source();
}
