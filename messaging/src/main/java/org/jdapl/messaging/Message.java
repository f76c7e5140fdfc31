package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** A message that has been received. */
public final class Message {
    private final String sender;
    private final long senderIncarnation;
    private final int tag;
    private final int length;
    private final @Nullable PayloadPool pool;

    /** Is null once this message has been recycled. */
    private byte @Nullable [] bytes;

    /** Links the message into a list of {@link UnexpectedMessages}. */
    @Nullable
    Message next;

    /** How many other messages had begun to wait when this one became unexpected. */
    long waitsBefore;

    Message(String sender, long senderIncarnation, int tag, byte[] bytes, @Nullable PayloadPool pool) {
        this.sender = sender;
        this.senderIncarnation = senderIncarnation;
        this.tag = tag;
        this.bytes = bytes;
        this.pool = pool;
        length = bytes.length;
    }

    /** Returns the sender's name in the peer table. A reply can be sent to this name. */
    public String sender() {
        return sender;
    }

    /**
     * Returns the sender's {@link Messenger#incarnation}. If two messages from the same name have different
     * incarnations, the sender has restarted between them. The exception is a sender that runs jdapl's first release,
     * whose incarnation also changes each time that it re-establishes contact.
     */
    public long senderIncarnation() {
        return senderIncarnation;
    }

    /** Returns the tag that the message was sent with. */
    public int tag() {
        return tag;
    }

    /**
     * Returns a new buffer that wraps the message's bytes. All calls wrap the same array, which holds exactly those
     * bytes. The caller may keep or change the bytes.
     *
     * @throws DatException {@code INVALID_STATE} after {@link #recycle}
     */
    public ByteBuffer payload() {
        byte[] array = bytes;
        if (array == null) {
            throw new DatException(ReturnType.INVALID_STATE, "the " + this + " has been recycled");
        }
        return ByteBuffer.wrap(array);
    }

    /**
     * Lets the messenger reuse this message's array for a later message of the same length, which makes a stream of long
     * messages much faster. The call is optional. Do not use any buffer from {@link #payload} afterwards. A second call does
     * nothing.
     */
    public synchronized void recycle() {
        if (bytes != null && pool != null) {
            pool.recycle(bytes);
        }
        bytes = null;
    }

    int length() {
        return length;
    }

    Message withSender(String name) {
        return new Message(name, senderIncarnation, tag, Objects.requireNonNull(bytes), pool);
    }

    @Override
    public String toString() {
        return "message of " + length + " bytes with tag " + tag + " from " + sender;
    }
}
