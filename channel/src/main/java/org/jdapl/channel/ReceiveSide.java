package org.jdapl.channel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jspecify.annotations.Nullable;

/** The receiving half of a {@link MessageChannel}. It is ready when a record has arrived, or a receive would throw. */
final class ReceiveSide extends WaitCondition {
    /** A thread that reads gives no signal when it has finished, so one that waits behind it looks this often. */
    private static final long BUSY_PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    private final ConnectionSource source;
    private final CallQueue queue;
    private volatile MessageReceiver receiver;
    private volatile boolean closed;

    ReceiveSide(NetworkContext context, long spinNanos, ConnectionSource source, MessageReceiver first) {
        super(context.progress(), spinNanos);
        this.source = source;
        receiver = first;
        queue = new CallQueue(context, this, this::isReady);
    }

    void close() {
        closed = true;
        queue.close();
        signal();
    }

    @Override
    public boolean isReady() {
        MessageReceiver current = receiver;
        return closed || (current.outcome() == null ? current.isReady() : source.hasNewsForReceiver());
    }

    @Override
    protected @Nullable WakeUpRequest wakeUpRequest() {
        MessageReceiver current = receiver;
        return current.outcome() == null ? current.connection().recordRequest() : null;
    }

    int poll(MessageHandler handler, int limit) throws IOException {
        MessageReceiver current = receiver;
        if (!current.pollReady()) {
            return 0;
        }
        requireOpen();
        int count = current.poll(handler, limit);
        if (count == 0 && moveOnFrom(current)) {
            return receiver.poll(handler, limit);
        }
        return count;
    }

    @Nullable
    ByteBuffer receive(Duration timeout) throws IOException, InterruptedException {
        Deadline.check(timeout);
        ByteBuffer message = tryReceive();
        if (message != null || timeout.isZero()) {
            return message;
        }
        long deadline = Deadline.after(timeout);
        if (!takeTurn(deadline)) {
            return null;
        }
        try {
            while (message == null && awaitRecord(deadline)) {
                message = tryReceive();
            }
            return message;
        } finally {
            endTurn();
        }
    }

    int receive(ByteBuffer target, Duration timeout) throws IOException, InterruptedException {
        Deadline.check(timeout);
        requireOpen();
        MessageReceiver current = receiver;
        boolean ready = current.pollReady();
        int length = ready ? current.tryReceiveWhole(target) : MessageReceiver.NONE;
        return length != MessageReceiver.NONE || (!ready && timeout.isZero())
                ? length
                : receiveInTurn(target, Deadline.after(timeout));
    }

    CompletableFuture<ByteBuffer> receiveAsync() {
        return queue.submit(new QueuedCall<ByteBuffer>(queue::retrySoon) {
            @Override
            boolean attempt() throws IOException {
                ByteBuffer message = tryReceive();
                if (message != null) {
                    setResult(message);
                }
                return message != null;
            }
        });
    }

    private int receiveInTurn(ByteBuffer target, long deadline) throws IOException, InterruptedException {
        if (!takeTurn(deadline)) {
            return MessageReceiver.NONE;
        }
        MessageReceiver current = receiver;
        try {
            while (true) {
                requireOpen();
                int length = current.tryReceiveLending(target);
                if (length != MessageReceiver.NONE) {
                    return length;
                }
                if (current.outcome() != null) {
                    current.returnLent();
                }
                if (!moveOnFrom(current) && !awaitRecord(deadline)) {
                    return MessageReceiver.NONE;
                }
                if (current != receiver) {
                    current.returnLent();
                    current = receiver;
                }
            }
        } finally {
            try {
                current.returnLent();
            } finally {
                endTurn();
            }
        }
    }

    private @Nullable ByteBuffer tryReceive() throws IOException {
        requireOpen();
        MessageReceiver current = receiver;
        ByteBuffer message = current.pollReady() ? current.tryReceive() : null;
        return message == null && moveOnFrom(current) ? receiver.tryReceive() : message;
    }

    private boolean awaitRecord(long deadline) throws InterruptedException {
        if (receiver.isBusy()) {
            LockSupport.parkNanos(this, BUSY_PAUSE_NANOS);
        }
        return await(deadline);
    }

    /** If a receiver has finished, throws what that means or moves to the next, and tells whether it has moved. */
    private boolean moveOnFrom(MessageReceiver last) throws IOException {
        if (last.outcome() == null) {
            return false;
        }
        // The lock keeps a slow thread from putting an older receiver back.
        synchronized (source) {
            MessageReceiver next = source.after(last);
            if (next != null) {
                receiver = next;
            }
            return next != null;
        }
    }

    private void requireOpen() throws ClosedChannelException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }
}
