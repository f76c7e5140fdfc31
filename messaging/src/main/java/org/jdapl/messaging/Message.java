package org.jdapl.messaging;

import java.nio.ByteBuffer;

/** A message that has been received. */
public final class Message {
    private final String sender;
    private final int tag;
    private final byte[] bytes;

    Message(String sender, int tag, byte[] bytes) {
        this.sender = sender;
        this.tag = tag;
        this.bytes = bytes;
    }

    /** Returns the sender's name in the peer table. A reply can be sent to this name. */
    public String sender() {
        return sender;
    }

    /** Returns the tag that the message was sent with. */
    public int tag() {
        return tag;
    }

    /**
     * Returns a new buffer over the message's bytes. All calls wrap the same array, which holds exactly those bytes.
     * The caller may keep or change them.
     */
    public ByteBuffer payload() {
        return ByteBuffer.wrap(bytes);
    }

    @Override
    public String toString() {
        return "message of " + bytes.length + " bytes with tag " + tag + " from " + sender;
    }
}
