package org.jdapl.registry;

/** A line of {@code dat.conf} that was left out because it is malformed. {@code toString} gives all four parts. */
public interface Problem {
    /** Returns the file, as {@link Registry#sources} names it. */
    String file();

    /** Returns the line, counted from 1, or 0 if the system's file could not be read at all. */
    int line();

    /** Returns the field, counted from 1, or 0 if the fault is in none. */
    int field();

    /** Returns what is wrong, without the place. */
    String message();
}
