package org.jdapl.registry;

/** A line of {@code dat.conf} that was left out because it is malformed. {@code toString} gives all four parts. */
public interface Problem {
    /** Returns the file, as {@link Registry#sources} names it. */
    String file();

    /** Returns the line, counted from 1, or 0 if the system's file could not be read at all. */
    int line();

    /** Returns the field, counted from 1, or 0 if the problem is not in one field. */
    int field();

    /** Returns what is wrong, without the file, line and field. */
    String message();
}
