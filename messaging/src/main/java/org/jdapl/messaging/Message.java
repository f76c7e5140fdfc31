package org.jdapl.messaging;

import java.nio.ByteBuffer;

/** A message that has been received. */
public final class Message {
    private final String sender;
    private final long senderIncarnation;
    private final int tag;
    private final byte[] bytes;

    Message(String sender, long senderIncarnation, int tag, byte[] bytes) {
        this.sender = sender;
        this.senderIncarnation = senderIncarnation;
        this.tag = tag;
        this.bytes = bytes;
    }

    /** Returns the sender's name in the peer table. A reply can be sent to this name. */
    public String sender() {
        return sender;
    }

    /**
     * Returns the sender's {@link Messenger#incarnation}. If two messages from one name differ in it, the sender has
     * restarted between them. A sender from jdapl's first release has a new incarnation in each session.
     */
    public long senderIncarnation() {
        return senderIncarnation;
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

    int length() {
        return bytes.length;
    }

    Message withSender(String name) {
        return new Message(name, senderIncarnation, tag, bytes);
    }

    @Override
    public String toString() {
        return "message of " + bytes.length + " bytes with tag " + tag + " from " + sender;
    }
}
