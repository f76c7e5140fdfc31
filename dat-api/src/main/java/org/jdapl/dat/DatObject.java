package org.jdapl.dat;

import org.jspecify.annotations.Nullable;

/** What all DAT objects share: they are closed once, and then refuse use with {@link ReturnType#INVALID_HANDLE}. */
public interface DatObject extends AutoCloseable {
    /** Tells whether this object has been closed, directly or along with an object that it depends on. */
    boolean isClosed();

    /**
     * Closes the objects that depend on this one, then this one. May be repeated. It needs no answer from a peer, but on shared memory gives
     * one that is copying up to half a second to finish.
     */
    @Override
    void close();

    /** Keeps any object of the application's with this one ({@code dat_set_consumer_context}). Also once it is closed. */
    void setAttachment(@Nullable Object attachment);

    /** Returns the attachment, which starts as null ({@code dat_get_consumer_context}). Also once it is closed. */
    @Nullable
    Object attachment();
}
