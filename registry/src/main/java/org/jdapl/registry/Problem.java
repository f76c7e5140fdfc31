package org.jdapl.registry;

/**
 * A problem that was found while the registry was loaded: a malformed line of {@code dat.conf}, or a file that was
 * skipped. {@code toString} returns the file, line, field and message as one line of text.
 */
public interface Problem {
    /** Returns the file, as {@link Registry#sources} names it. */
    String file();

    /** Returns the line, counted from 1, or 0 if a whole file, or the setting that names it, could not be used. */
    int line();

    /** Returns the field, counted from 1, or 0 if the problem is not in one field. */
    int field();

    /** Returns what is wrong, without the file, line and field. */
    String message();
}
