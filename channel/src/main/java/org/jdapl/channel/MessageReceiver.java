package org.jdapl.channel;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.connection.RecordSource;
import org.jdapl.internal.channel.ring.RecordReader;
import org.jdapl.internal.channel.ring.Records;
import org.jdapl.internal.channel.wait.Progress;
import org.jdapl.internal.common.os.NotInlined;
import org.jspecify.annotations.Nullable;

/**
 * Turns the records of one connection into whole messages. No call waits. A message in fragments is <em>assembled</em> in a
 * buffer of this class or, to save a copy, in a buffer that a waiting caller has lent.
 */
final class MessageReceiver extends RecordSource {
    static final int NONE = -1;

    /** A fast sender must not keep one call copying for ever by beginning and cancelling messages. */
    private static final int RECORDS_PER_CALL = 1024;

    private record Assembly(ByteBuffer bytes, MessageView view) {
        Assembly(ByteBuffer bytes) {
            this(bytes, new MessageView(bytes.asReadOnlyBuffer(), Integer.MAX_VALUE));
        }
    }

    private final RecordReader ring;
    private final int maxPayload;
    private final int maxMessage;
    private final MessageView ringView;

    // Entering the ring guards the rest.

    /** The longest record that a poll may take with no further look. It is -1 in the middle of a long message. */
    private int maxPlain;

    /** The length of the long message that has begun, or {@link #NONE}. */
    private int expected = NONE;

    private int filled;
    private @Nullable Assembly assembly;

    /** The last assembly, which the next long message uses unless the collector has run. */
    private WeakReference<Assembly> spare = new WeakReference<>(null);

    /** The buffer of the thread whose turn it is. While it is lent, that thread stays in the ring. */
    private @Nullable ByteBuffer lent;

    private volatile boolean assembled;

    MessageReceiver(Connection connection, Progress progress) {
        super(connection, progress);
        ring = connection.reader();
        maxPayload = Records.maxPayload(connection.ringSize());
        maxMessage = connection.maxMessageSize();
        maxPlain = Math.min(maxMessage, maxPayload);
        ringView = new MessageView(ring.newView(), connection.ringSize());
    }

    @Override
    public boolean isReady() {
        return super.isReady() || assembled;
    }

    /** Tells whether a message may be left to read. The connection has ended. */
    boolean hasUnread() {
        long header = ring.peek();
        return outcome() == null && (assembled || (header != 0 && Records.type(header) != Records.END));
    }

    int poll(MessageHandler handler, int limit) throws IOException {
        // The fields would be loaded again after each fence and each handler, and every other load depends on them.
        RecordReader reader = ring;
        MessageView view = ringView;
        if (!reader.tryEnter()) {
            return 0;
        }
        int count = 0;
        try {
            while (count < limit) {
                int length = reader.peekPlain(maxPlain);
                if (length >= 0) {
                    handler.onMessage(view.show(reader.takeMessage(length), length));
                } else if (length == RecordReader.EMPTY && count > 0) {
                    // A single message may be waiting for its answer, and the next empty poll counts it.
                    if (count > 1) {
                        drained();
                    }
                    break;
                } else if (!SlowPaths.handleNext(this, handler)) {
                    break;
                }
                count++;
            }
        } finally {
            reader.leave();
        }
        return count;
    }

    /** Returns a copy of the next message, or null. */
    @Nullable
    ByteBuffer tryReceive() throws IOException {
        if (!ring.tryEnter()) {
            return null;
        }
        try {
            int length = advance(null);
            if (length == NONE) {
                return null;
            }
            if (expected != NONE && ownAssembly().bytes().capacity() == length) {
                ByteBuffer whole = ownAssembly().bytes();
                spare.clear();
                takeAssembled();
                return whole;
            }
            // The allocation comes first, so that a full heap loses no message.
            ByteBuffer copy = ByteBuffer.allocate(length);
            copyNext(length, copy);
            return copy.flip();
        } finally {
            ring.leave();
        }
    }

    /** Copies the next message if it is one record that fits, and returns its length or {@link #NONE}. */
    int tryReceiveWhole(ByteBuffer target) throws IOException {
        if (!ring.tryEnter()) {
            return NONE;
        }
        try {
            long header = ring.peek();
            int length = Records.length(header);
            if (header == 0
                    || !Records.isWholeWithin(header, Math.min(maxPlain, target.remaining()))
                    || !ring.holds(length)) {
                return NONE;
            }
            copyNext(length, target);
            return length;
        } finally {
            ring.leave();
        }
    }

    /** Receives into a buffer, which stays lent until {@link #returnLent} if a message is part way. Only in a turn. */
    int tryReceiveLending(ByteBuffer target) throws IOException {
        if (lent == null && !ring.tryEnter()) {
            return NONE;
        }
        try {
            int length = advance(target);
            if (length > target.remaining()) {
                throw new IllegalArgumentException(
                        "the next message has " + length + " bytes, but the buffer has room for only "
                                + target.remaining() + "; the message stays in the channel");
            }
            if (length != NONE && lent != null) {
                target.position(target.position() + length);
                takeAssembled();
            } else if (length != NONE) {
                copyNext(length, target);
            }
            return length;
        } finally {
            if (lent == null) {
                ring.leave();
            }
        }
    }

    /** Keeps the part of a message that lies in a lent buffer, whose owner has stopped waiting. */
    void returnLent() {
        ByteBuffer target = lent;
        if (target == null) {
            return;
        }
        boolean kept = false;
        try {
            if (outcome() == null) {
                ownAssembly().bytes().put(0, target, target.position(), filled);
            }
            kept = true;
        } finally {
            lent = null;
            if (!kept) {
                finish(connection()
                        .breakOff("this side could not save a partly received message when its receive ended"));
            }
            ring.leave();
        }
    }

    /** Tells whether another thread is reading, or a handler of this one. Only in a turn. */
    boolean isBusy() {
        return lent == null && ring.isEntered();
    }

    @Override
    protected void peerEnded() {
        connection().peerHasClosed();
        finish(connection().closedByPeer());
    }

    private boolean handleNext(MessageHandler handler) throws IOException {
        int length = advance(null);
        if (length == NONE) {
            return false;
        }
        MessageView message = expected == NONE
                ? ringView.show(ring.takeMessage(length), length)
                : ownAssembly().view().show(0, length);
        if (expected != NONE) {
            takeAssembled();
        }
        handler.onMessage(message);
        ring.releaseIfDue();
        return true;
    }

    /** Reads up to the next message that is complete, and returns its length or {@link #NONE}. */
    private int advance(@Nullable ByteBuffer target) throws IOException {
        for (int records = 0; records < RECORDS_PER_CALL; records++) {
            if (assembled) {
                return expected;
            }
            long header = nextRecord();
            int type = Records.type(header);
            int length = Records.length(header);
            if (header == 0) {
                break;
            } else if (type == Records.WHOLE && length <= maxPlain) {
                return length;
            } else if (type == Records.BEGIN && expected == NONE && length == Long.BYTES) {
                begin(ring.number());
            } else if (type == Records.FRAGMENT && expected != NONE && length <= expected - filled) {
                append(length, target);
            } else if (type == Records.CANCEL && expected != NONE) {
                forgetLongMessage();
            } else {
                violated("it sent a record of type " + type + " with " + length
                        + " bytes, which is out of place or too long");
            }
            ring.skip(length);
            ring.releaseIfDue();
        }
        if (outcome() != null) {
            maxPlain = NONE;
        }
        return NONE;
    }

    private void begin(long length) {
        if (length < 1 || length > maxMessage) {
            violated("it announced a message of " + length + " bytes, but the limit is " + maxMessage);
            return;
        }
        expected = (int) length;
        filled = 0;
        maxPlain = NONE;
    }

    private void append(int length, @Nullable ByteBuffer target) throws IOException {
        // A message that is too long for the target is assembled all the same, because it may yet be cancelled.
        if (target != null && assembly == null && expected <= target.remaining()) {
            copy(length, 0, target, target.position() + filled, length);
            lent = target;
        } else {
            copy(length, 0, ownAssembly().bytes(), filled, length);
        }
        filled += length;
        assembled = filled == expected;
    }

    private Assembly ownAssembly() {
        if (assembly == null) {
            Assembly last = spare.get();
            if (last == null || last.bytes().capacity() < expected) {
                last = new Assembly(ByteBuffer.allocate(expected));
                spare = new WeakReference<>(last);
            }
            assembly = last;
        }
        return assembly;
    }

    /** Takes the message that {@link #advance} has found, unless the copy throws. */
    private void copyNext(int length, ByteBuffer target) throws IOException {
        int position = target.position();
        if (expected == NONE) {
            copy(length, 0, target, position, length);
            ring.takeMessage(length);
        } else {
            target.put(position, Objects.requireNonNull(assembly).bytes(), 0, length);
            takeAssembled();
        }
        target.position(position + length);
    }

    private void takeAssembled() {
        ring.countMessage(expected);
        forgetLongMessage();
    }

    private void forgetLongMessage() {
        expected = NONE;
        assembly = null;
        lent = null;
        assembled = false;
        maxPlain = Math.min(maxMessage, maxPayload);
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static boolean handleNext(MessageReceiver receiver, MessageHandler handler) throws IOException {
            return receiver.handleNext(handler);
        }
    }
}
