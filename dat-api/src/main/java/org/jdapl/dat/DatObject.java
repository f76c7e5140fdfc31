package org.jdapl.dat;

import org.jspecify.annotations.Nullable;

/** What all DAT objects share: they are closed once, and then refuse use with {@link ReturnType#INVALID_HANDLE}. */
public interface DatObject extends AutoCloseable {
    /** Tells whether this object has been closed, directly or along with an object that it depends on. */
    boolean isClosed();

    /**
     * Closes the objects that depend on this object, and then this object. A second close does nothing. Closing needs
     * no answer from a peer, but on shared memory it waits up to half a second for a peer that is in the middle of a
     * copy.
     */
    @Override
    void close();

    /** Attaches any application object to this object ({@code dat_set_consumer_context}), even after a close. */
    void setAttachment(@Nullable Object attachment);

    /** Returns the attachment, which starts as null ({@code dat_get_consumer_context}), even after a close. */
    @Nullable
    Object attachment();
}
