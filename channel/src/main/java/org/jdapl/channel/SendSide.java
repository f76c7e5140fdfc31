package org.jdapl.channel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.ring.LongMessage;
import org.jdapl.internal.channel.ring.RecordWriter;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jspecify.annotations.Nullable;

/** The sending half of a {@link MessageChannel}. It is ready when a send would find room, or would throw. */
final class SendSide extends WaitCondition {
    private final ConnectionSource source;
    private final CallQueue queue;
    private volatile RecordWriter writer;

    /** The message of the thread whose turn it is, if that goes in fragments. */
    private volatile @Nullable LongMessage inTurn;

    SendSide(NetworkContext context, long spinNanos, ConnectionSource source) {
        super(context.progress(), spinNanos);
        this.source = source;
        writer = source.newest().writer();
        queue = new CallQueue(context, this, () -> hasRoomFor(null));
    }

    CallQueue queue() {
        return queue;
    }

    @Override
    public boolean isReady() {
        LongMessage message = inTurn;
        return (message != null && message.isBegun()) ? hasRoomFor(message) : (queue.isEmpty() && hasRoomFor(null));
    }

    @Override
    protected @Nullable WakeUpRequest wakeUpRequest() {
        RecordWriter current = writer;
        return current.isStopped() ? null : current.creditRequest();
    }

    RecordWriter writer() {
        return writer;
    }

    /** Tries the common case on a writer that this side has or had. A false result says nothing. */
    boolean trySendOn(RecordWriter known, ByteBuffer message) {
        int length = message.remaining();
        return length <= known.maxWhole() && queue.isEmpty() && known.tryWrite(message, message.position(), length);
    }

    boolean trySend(ByteBuffer message) throws IOException {
        RecordWriter current = writerForOneRecord(message.remaining());
        return current != null
                && (current.tryWrite(message, message.position(), message.remaining()) || refusedBy(current));
    }

    boolean trySend(byte[] message, int offset, int length) throws IOException {
        RecordWriter current = writerForOneRecord(length);
        return current != null && (current.tryWrite(message, offset, length) || refusedBy(current));
    }

    boolean tryClaim(int length, Claim claim) throws IOException {
        RecordWriter current = writerForOneRecord(length);
        return current != null && (claim.tryHold(this, current, length) || refusedBy(current));
    }

    /** Returns what to throw for a claim whose writer has stopped. */
    IOException whyUncommitted() throws IOException {
        usableWriter();
        return new ChannelException(
                "the message was not sent, because its claim was made before a gap, on a connection that has ended");
    }

    boolean send(ByteBuffer message, Duration timeout) throws IOException, InterruptedException {
        Deadline.check(timeout);
        return trySendOn(writer, message) || sendInTurn(message, Deadline.after(timeout));
    }

    CompletableFuture<Void> sendAsync(ByteBuffer message) {
        requireWithinLimit(message.remaining(), source.newest().writer());
        SharedBuffers.requireUsable(message);
        Outgoing outgoing = new Outgoing(message.slice());
        return queue.submit(new QueuedCall<Void>(queue::retrySoon) {
            @Override
            boolean attempt() throws IOException {
                return outgoing.attempt();
            }

            @Override
            void release() {
                outgoing.release();
            }
        });
    }

    /** If another sender owns the writer, this also asks it for a signal. */
    private boolean hasRoomFor(@Nullable LongMessage begun) {
        RecordWriter current = writer;
        if (current.isStopped()) {
            return source.hasNewsForSender();
        }
        return begun == null ? current.isWritable() : current.isWritableFor(begun);
    }

    private boolean sendInTurn(ByteBuffer message, long deadline) throws IOException, InterruptedException {
        requireWithinLimit(message.remaining(), source.newest().writer());
        if (!takeTurn(deadline)) {
            return false;
        }
        Outgoing outgoing = new Outgoing(message);
        inTurn = outgoing.fragments;
        try {
            // A wait asks for room for any record, so a short message may fit after one that has timed out.
            for (boolean inTime = true; ; inTime = await(deadline)) {
                if ((queue.isEmpty() || outgoing.fragments.isBegun()) && outgoing.attempt()) {
                    return true;
                }
                if (!inTime) {
                    return false;
                }
            }
        } finally {
            inTurn = null;
            outgoing.release();
            endTurn();
        }
    }

    /** Returns null if a message of one record cannot be sent now. */
    private @Nullable RecordWriter writerForOneRecord(int length) throws IOException {
        RecordWriter current = queue.isEmpty() ? usableWriter() : null;
        RecordWriter judge = current == null ? writer : current;
        if (length > judge.maxWhole()) {
            requireWithinLimit(length, judge);
            throw new IllegalArgumentException(
                    "a message of " + length + " bytes is too long for trySend and tryClaim, whose limit is "
                            + judge.maxWhole() + "; use send or sendAsync, or raise ringSize on both sides");
        }
        return current;
    }

    /** Throws if a writer has refused a message because it has stopped. Returns false. */
    private boolean refusedBy(RecordWriter refuser) throws IOException {
        if (refuser.isStopped()) {
            usableWriter();
        }
        return false;
    }

    /** Returns null while the channel is reconnecting. */
    private @Nullable RecordWriter usableWriter() throws IOException {
        RecordWriter current = writer;
        return current.isStopped() ? nextWriter() : current;
    }

    /** The lock keeps a slow thread from putting an older writer back. */
    private @Nullable RecordWriter nextWriter() throws IOException {
        synchronized (source) {
            Connection next = source.forSending();
            if (next == null) {
                return null;
            }
            writer = next.writer();
            return next.writer();
        }
    }

    private static void requireWithinLimit(int length, RecordWriter judge) {
        if (length > judge.maxMessage()) {
            throw new IllegalArgumentException(
                    "a message of " + length + " bytes is longer than this channel's limit of " + judge.maxMessage()
                            + "; raise maxMessageSize in the options of both sides");
        }
    }

    /** A message that may take several attempts. */
    private final class Outgoing {
        final ByteBuffer bytes;
        final LongMessage fragments;

        @Nullable
        RecordWriter used;

        Outgoing(ByteBuffer bytes) {
            this.bytes = bytes;
            fragments = new LongMessage(bytes);
        }

        boolean attempt() throws IOException {
            RecordWriter current = usableWriter();
            if (current == null) {
                return false;
            }
            int length = bytes.remaining();
            requireWithinLimit(length, current);
            used = current;
            return length <= current.maxWhole()
                    ? current.tryWrite(bytes, bytes.position(), length)
                    : current.tryAdvance(fragments);
        }

        void release() {
            if (used != null && fragments.isBegun()) {
                used.abandon(fragments);
            }
        }
    }
}
