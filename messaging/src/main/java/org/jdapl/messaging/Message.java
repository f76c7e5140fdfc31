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

    /** Returns the name of its sender in the peer table, to which a reply can be sent. */
    public String sender() {
        return sender;
    }

    /** Returns the tag that it was sent with. */
    public int tag() {
        return tag;
    }

    /** Returns a new buffer over the one array that holds exactly its bytes, which are the caller's to keep or change. */
    public ByteBuffer payload() {
        return ByteBuffer.wrap(bytes);
    }

    @Override
    public String toString() {
        return "message of " + bytes.length + " bytes with tag " + tag + " from " + sender;
    }
}
