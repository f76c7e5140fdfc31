package org.jdapl.channel;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jdapl.internal.channel.ring.PayloadCopy;

/**
 * Reads a received message in place, without copying it. A view is valid only while its {@link MessageHandler} runs.
 * Indexes count from the message's first byte, and numbers are big-endian, as in a new {@link ByteBuffer}. An index
 * outside the message throws {@link IndexOutOfBoundsException}.
 *
 * <p>The message lies in memory that the peer can write, so a faulty or hostile peer can change the bytes while you
 * read them. Read a length or an index from a message only once, and then check and use your copy.
 */
public final class MessageView {
    private final ByteBuffer bytes;
    private final int uncachedFrom;
    private int start;
    private int length;

    MessageView(ByteBuffer readOnlyBytes, int uncachedFrom) {
        bytes = readOnlyBytes;
        this.uncachedFrom = uncachedFrom;
    }

    /** Returns the length of the message in bytes. */
    public int length() {
        return length;
    }

    /** Reads a byte. */
    public byte getByte(int index) {
        return bytes.get(at(index, Byte.BYTES));
    }

    /** Reads an int. */
    public int getInt(int index) {
        return bytes.getInt(at(index, Integer.BYTES));
    }

    /** Reads a long. */
    public long getLong(int index) {
        return bytes.getLong(at(index, Long.BYTES));
    }

    /** Copies a part of the message into an array. */
    public void get(int index, byte[] target, int targetOffset, int count) {
        bytes.get(at(index, count), target, targetOffset, count);
    }

    /** Copies a part of the message to an index of a buffer, whose position does not move. */
    public void get(int index, ByteBuffer target, int targetIndex, int count) {
        PayloadCopy.copy(bytes, at(index, count), count, target, targetIndex, uncachedFrom);
    }

    /**
     * Copies the whole message to a buffer's position, and moves the position past it.
     *
     * @throws BufferOverflowException if the buffer has too little room
     */
    public void copyTo(ByteBuffer target) {
        if (target.remaining() < length) {
            throw new BufferOverflowException();
        }
        int position = target.position();
        PayloadCopy.copy(bytes, start, length, target, position, uncachedFrom);
        target.position(position + length);
    }

    /** Returns a copy of the message, which the caller may keep. */
    public byte[] toByteArray() {
        byte[] copy = new byte[length];
        bytes.get(start, copy);
        return copy;
    }

    /**
     * Returns a new read-only buffer that shares the message's bytes, for a parser that needs a {@link ByteBuffer}. The
     * buffer is valid only as long as this view is.
     */
    public ByteBuffer asByteBuffer() {
        return bytes.slice(start, length);
    }

    @Override
    public String toString() {
        return "message of " + length + " bytes";
    }

    MessageView show(int index, int count) {
        start = index;
        length = count;
        return this;
    }

    private int at(int index, int count) {
        return start + Objects.checkFromIndexSize(index, count, length);
    }
}
