package org.jdapl.dat;

import org.jspecify.annotations.Nullable;

/**
 * The methods that all DAT objects have. After an object is closed, a call that uses the object throws
 * {@link ReturnType#INVALID_HANDLE}, unless its documentation says otherwise.
 */
public interface DatObject extends AutoCloseable {
    /** Tells whether this object has been closed, directly or along with an object that it depends on. */
    boolean isClosed();

    /**
     * Closes the objects that depend on this object, and then this object. A second close does nothing. Closing does
     * not wait for an answer from a peer. On shared memory, however, closing waits up to half a second for a peer that
     * is in the middle of a copy.
     */
    @Override
    void close();

    /** Attaches any application object to this object ({@code dat_set_consumer_context}), even after a close. */
    void setAttachment(@Nullable Object attachment);

    /** Returns the attachment, which starts as null ({@code dat_get_consumer_context}), even after a close. */
    @Nullable
    Object attachment();
}
