package org.jdapl.internal.channel.ring;

import java.nio.ByteBuffer;

/** A message that is sent in fragments, and how far it has come. It does not move its buffer's position. */
public final class LongMessage {
    private final ByteBuffer source;
    private final int start;
    private final int length;
    private int sent;
    private volatile boolean begun;

    /** Takes the bytes from a buffer's position to its limit. */
    public LongMessage(ByteBuffer source) {
        this.source = source;
        start = source.position();
        length = source.remaining();
    }

    int length() {
        return length;
    }

    int remaining() {
        return length - sent;
    }

    boolean isSent() {
        return sent == length;
    }

    /** Tells whether a writer has announced this message. */
    public boolean isBegun() {
        return begun;
    }

    /** Starts from the first byte, since another connection may have had some. */
    void begin() {
        begun = true;
        sent = 0;
    }

    void copyNext(RecordCursor target, int index, int count) {
        target.fill(index, source, start + sent, count);
        sent += count;
    }
}
