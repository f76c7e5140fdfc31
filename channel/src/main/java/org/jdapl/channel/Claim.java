package org.jdapl.channel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jdapl.internal.channel.ring.RecordWriter;
import org.jspecify.annotations.Nullable;

/**
 * Space for one message in a channel's ring buffer, which the sender fills in place to save a copy. A claim is
 * reusable, and is for one thread:
 *
 * <pre>{@code
 * Claim claim = new Claim();
 * if (channel.tryClaim(12, claim)) {
 *     try (claim) {
 *         claim.putInt(0, kind).putLong(4, price).commit();
 *     }
 * }
 * }</pre>
 *
 * <p>Indexes count from the message's first byte, and numbers are big-endian. The space is not cleared, so bytes that
 * you do not write hold parts of the channel's earlier messages. The channel can send no other message until the claim
 * is committed or closed.
 */
public final class Claim implements AutoCloseable {
    private static final int NONE = -1;

    private @Nullable SendSide side;
    private @Nullable RecordWriter writer;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private int start;
    private int length = NONE;

    /** Creates an empty claim, to pass to {@link MessageChannel#tryClaim}. */
    public Claim() {}

    /** Returns the length of the message in bytes. */
    public int length() {
        requireHeld();
        return length;
    }

    /** Writes a byte. */
    public Claim putByte(int index, byte value) {
        bytes.put(at(index, Byte.BYTES), value);
        return this;
    }

    /** Writes an int. */
    public Claim putInt(int index, int value) {
        bytes.putInt(at(index, Integer.BYTES), value);
        return this;
    }

    /** Writes a long. */
    public Claim putLong(int index, long value) {
        bytes.putLong(at(index, Long.BYTES), value);
        return this;
    }

    /** Copies a part of an array into the message. */
    public Claim put(int index, byte[] source, int sourceOffset, int count) {
        bytes.put(at(index, count), source, sourceOffset, count);
        return this;
    }

    /** Copies the remaining bytes of a buffer into the message. The buffer's position does not move. */
    public Claim put(int index, ByteBuffer source) {
        int count = source.remaining();
        bytes.put(at(index, count), source, source.position(), count);
        return this;
    }

    /**
     * Returns a new buffer that shares the message's bytes, for an encoder that needs a {@link ByteBuffer}. Do not
     * write to the buffer after {@link #commit} or {@link #close}.
     */
    public ByteBuffer asByteBuffer() {
        return bytes.slice(at(0, 0), length);
    }

    /**
     * Sends the message. The claim can then be used again.
     *
     * @throws IOException if the connection has ended since {@code tryClaim}. The message was not sent
     */
    public void commit() throws IOException {
        requireHeld();
        length = NONE;
        if (!Objects.requireNonNull(writer).commit(this)) {
            throw Objects.requireNonNull(side).whyUncommitted();
        }
    }

    /** Releases the space without sending the message. Does nothing if the claim has been committed or closed. */
    @Override
    public void close() {
        if (length != NONE) {
            length = NONE;
            Objects.requireNonNull(writer).abandon(this);
        }
    }

    boolean tryHold(SendSide from, RecordWriter ring, int count) {
        int index = ring.tryClaim(this, count);
        if (index < 0) {
            return false;
        }
        if (writer != ring) {
            side = from;
            writer = ring;
            bytes = ring.view();
        }
        start = index;
        length = count;
        return true;
    }

    void requireFree() {
        if (length != NONE) {
            throw new IllegalStateException("this claim still holds a message; commit it or close it first");
        }
    }

    private void requireHeld() {
        if (length == NONE) {
            throw new IllegalStateException("this claim holds no message; tryClaim must return true first");
        }
    }

    private int at(int index, int count) {
        requireHeld();
        return start + Objects.checkFromIndexSize(index, count, length);
    }
}
