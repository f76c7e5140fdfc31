package org.jdapl.messaging;

import java.nio.ByteBuffer;

/** A reusable view of one received frame, which has come either in a datagram of its own or in a batch. */
final class FrameView {
    int kind;
    int number;
    int tag;
    int length;

    private final ByteBuffer bytes;
    private int start;

    FrameView(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    FrameView at(int kind, int number, int tag, int start, int length) {
        this.kind = kind;
        this.number = number;
        this.tag = tag;
        this.start = start;
        this.length = length;
        return this;
    }

    FrameView copy() {
        return new FrameView(ByteBuffer.allocate(length).put(0, bytes, start, length)).at(kind, number, tag, 0, length);
    }

    void copyTo(byte[] target, int offset) {
        bytes.get(start, target, offset, length);
    }

    long announcedLength() {
        return bytes.getLong(start);
    }
}
