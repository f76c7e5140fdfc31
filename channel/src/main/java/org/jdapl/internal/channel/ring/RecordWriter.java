package org.jdapl.internal.channel.ring;

import java.nio.ByteBuffer;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.os.NotInlined;
import org.jspecify.annotations.Nullable;

/**
 * Writes messages and stream bytes into a ring. Any thread may call it, and no call waits: one that cannot go on returns
 * false, and {@link #isWritable} tells when to try again. A claim or a {@link LongMessage} <em>owns</em> the writer until
 * it is done, and other senders meanwhile find no room.
 */
public abstract class RecordWriter extends RecordCursor {
    /** Long enough to hide the cost of a record, and short enough that the reader soon copies while the writer does. */
    private static final int FRAGMENT_BYTES = 64 << 10;

    /** What a writer tells its connection. The calls may come under the writer's lock, so none may block. */
    public interface Listener {
        /** The writer may have become writable. */
        void writable();

        /** The peer has broken the protocol. */
        void violated(String reason);
    }

    final Listener listener;
    private final ByteBuffer view;
    private final int maxMessage;
    private final int maxWhole;
    private final int fragmentBytes;

    private volatile @Nullable Object owner;
    private volatile boolean stopped;
    private int claimed;
    private boolean ownerAwaited;
    long messages;
    private long payloadBytes;

    RecordWriter(ByteBuffer bytes, int capacity, int ringSize, int maxMessage, Listener listener) {
        super(bytes, capacity, ringSize);
        this.listener = listener;
        view = bytes.duplicate();
        this.maxMessage = maxMessage;
        maxWhole = Math.min(maxMessage, Records.maxPayload(ringSize));
        fragmentBytes = Math.min(FRAGMENT_BYTES, Records.maxPayload(ringSize));
    }

    /** Returns how to ask the reader for a wake-up when it returns credit, or null if credit comes as an event. */
    public abstract @Nullable WakeUpRequest creditRequest();

    /** Returns how many of the last messages the reader is not known to have taken. */
    public abstract long unconfirmed();

    /** Runs with no lock held, after each attempt to write. */
    void afterWrite(boolean written) {}

    /** Returns the longest message that both sides allow. */
    public final int maxMessage() {
        return maxMessage;
    }

    /** Returns the longest message that fits in one record. */
    public final int maxWhole() {
        return maxWhole;
    }

    public final long messages() {
        return messages;
    }

    public final long payloadBytes() {
        return payloadBytes;
    }

    /** Tells whether the writer takes no more. */
    public final boolean isStopped() {
        return stopped;
    }

    /** Tells whether any record would be taken, or the writer has stopped. */
    public final boolean isWritable() {
        return stopped || (owner == null ? hasRoomForAny() : noteOwnerAwaited());
    }

    /** Like {@link #isWritable}, for a message that may own the writer. */
    public final boolean isWritableFor(LongMessage message) {
        return owner == message ? stopped || hasRoomForAny() : isWritable();
    }

    /** Writes a message of at most {@link #maxWhole} bytes, or a part of a stream. */
    public final boolean tryWrite(ByteBuffer source, int index, int length) {
        boolean written = false;
        if (tryLockBiased()) {
            try {
                if (Records.next(position, length) <= limit) {
                    writeWhole(source, index, length);
                    written = true;
                }
            } finally {
                unlockBiased();
            }
        }
        written = written || SlowPaths.write(this, source, index, length);
        afterWrite(written);
        return written;
    }

    /** Writes a message of at most {@link #maxWhole} bytes. */
    public final boolean tryWrite(byte[] source, int index, int length) {
        boolean written;
        lock();
        try {
            written = hasRoom(length);
            if (written) {
                bytes.put(open(length), source, index, length);
                publishWhole(length);
            }
        } finally {
            unlock();
        }
        afterWrite(written);
        return written;
    }

    /** Writes as many of a buffer's bytes as there is room for, moves its position, and returns the number. */
    public final int tryAppend(ByteBuffer source) {
        int start = source.position();
        while (source.hasRemaining()) {
            int length = Math.min(fragmentBytes, source.remaining());
            if (!tryWrite(source, source.position(), length)) {
                break;
            }
            source.position(source.position() + length);
        }
        return source.position() - start;
    }

    /** Writes as many of the buffers' bytes as there is room for, moves their positions, and returns the number. */
    public final long tryGather(ByteBuffer[] sources, int first, int count) {
        long wanted = BufferArrays.remaining(sources, first, count);
        long done = 0;
        for (int next = first; done < wanted; ) {
            int length = (int) Math.min(fragmentBytes, wanted - done);
            next = gatherRecord(sources, next, length);
            afterWrite(next >= 0);
            if (next < 0) {
                break;
            }
            done += length;
        }
        return done;
    }

    /** Writes as much of a message as there is room for, and tells whether it is complete. */
    public final boolean tryAdvance(LongMessage message) {
        boolean written;
        do {
            lock();
            try {
                written = owner == message ? writeFragment(message) : begin(message);
            } finally {
                unlock();
            }
            afterWrite(written);
        } while (written && !message.isSent());
        return written;
    }

    /** Returns the ring as a big-endian buffer that all claims share, so only for access by index. */
    public final ByteBuffer view() {
        return view;
    }

    /** Reserves a message of at most {@link #maxWhole} bytes, and returns its index in the {@link #view}, or -1. */
    public final int tryClaim(Object claim, int length) {
        lock();
        try {
            if (hasRoom(length)) {
                own(claim);
                claimed = length;
                return open(length);
            }
        } finally {
            unlock();
        }
        afterWrite(false);
        return -1;
    }

    /** Publishes a claim. Returns false if the writer has stopped since. */
    public final boolean commit(Object claim) {
        lock();
        try {
            if (owner != claim) {
                return false;
            }
            publishWhole(claimed);
            disown();
        } finally {
            unlock();
        }
        afterWrite(true);
        return true;
    }

    /** Gives up a claim or a long message, if it owns the writer. The reader sees nothing of either. */
    public final void abandon(Object claimOrMessage) {
        lock();
        try {
            if (owner == claimOrMessage) {
                cancelLongMessage();
                disown();
            }
        } finally {
            unlock();
        }
    }

    /** Takes no more records. If asked, and unless the writer has stopped before, it tells the reader that none follows. */
    public final void stop(boolean sendEnd) {
        run(() -> {
            if (sendEnd && !stopped) {
                cancelLongMessage();
                publishMark(Records.END);
            }
            stopped = true;
            limit = -1;
            owner = null;
        });
        listener.writable();
    }

    @Override
    final void invalidCredit(long stated) {
        listener.violated("it returned flow-control credit up to position " + stated
                + ", but this side has written only up to " + creditBound());
    }

    final boolean isOwned() {
        return owner != null;
    }

    private boolean writeSlowly(ByteBuffer source, int index, int length) {
        lock();
        try {
            boolean room = hasRoom(length);
            if (room) {
                writeWhole(source, index, length);
            }
            return room;
        } finally {
            unlock();
        }
    }

    /** Returns the index of the buffer that has the next byte, or -1 if there is no room. */
    private int gatherRecord(ByteBuffer[] sources, int first, int length) {
        lock();
        try {
            if (!hasRoom(length)) {
                return -1;
            }
            int index = open(length);
            int last = first;
            int part = 0;
            // No position moves until every copy has succeeded.
            for (int done = 0; done < length; done += part, last++) {
                part = Math.min(sources[last].remaining(), length - done);
                fill(index + done, sources[last], sources[last].position(), part);
            }
            publishWhole(length);
            for (int i = first; i < last - 1; i++) {
                sources[i].position(sources[i].limit());
            }
            sources[last - 1].position(sources[last - 1].position() + part);
            return last - 1;
        } finally {
            unlock();
        }
    }

    private boolean begin(LongMessage message) {
        if (!hasRoom(Long.BYTES)) {
            return false;
        }
        own(message);
        message.begin();
        bytes.putLong(open(Long.BYTES), message.length());
        publish(Records.BEGIN, Long.BYTES);
        return true;
    }

    private boolean writeFragment(LongMessage message) {
        int length = Math.min(fragmentBytes, message.remaining());
        boolean room = findRoom(length);
        limit = -1;
        if (room) {
            message.copyNext(this, open(length), length);
            if (message.isSent()) {
                count(message.length());
            }
            publish(Records.FRAGMENT, length);
            if (message.isSent()) {
                disown();
            }
        }
        return room;
    }

    private void cancelLongMessage() {
        if (owner instanceof LongMessage) {
            publishMark(Records.CANCEL);
        }
    }

    private boolean hasRoom(int length) {
        return Records.next(position, length) <= limit || SlowPaths.findRoom(this, length);
    }

    private void writeWhole(ByteBuffer source, int index, int length) {
        publishCopy(source, index, length);
        count(length);
    }

    private void publishWhole(int length) {
        publish(Records.WHOLE, length);
        count(length);
    }

    private void count(int length) {
        messages++;
        payloadBytes += length;
    }

    private void own(Object newOwner) {
        owner = newOwner;
        limit = -1;
    }

    private void disown() {
        owner = null;
        if (ownerAwaited) {
            ownerAwaited = false;
            listener.writable();
        }
    }

    /** Asks the owner for a signal, and tells whether it has finished meanwhile and left room. */
    private boolean noteOwnerAwaited() {
        lock();
        try {
            ownerAwaited = owner != null;
            return !ownerAwaited && (stopped || hasRoomForAny());
        } finally {
            unlock();
        }
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static boolean write(RecordWriter writer, ByteBuffer source, int index, int length) {
            return writer.writeSlowly(source, index, length);
        }

        static boolean findRoom(RecordWriter writer, int length) {
            return writer.owner == null && !writer.stopped && writer.findRoom(length);
        }
    }
}
