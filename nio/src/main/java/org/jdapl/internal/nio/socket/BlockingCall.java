package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channel;
import java.nio.channels.ClosedByInterruptException;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.nio.select.BlockingLock;
import org.jdapl.internal.nio.select.BlockingWait;
import org.jdapl.internal.nio.select.WrappingChannel;
import org.jspecify.annotations.Nullable;

/** Gives the blocking calls of one direction their timeout, and their answers to an interrupt and to a close. */
final class BlockingCall {
    /** Stands for no timeout. */
    static final long UNTIMED = 0;

    private final Channel channel;
    private final boolean plain;
    private final @Nullable BlockingLock blockingLock;
    private final BlockingWait wait;
    private final BooleanSupplier pointless;

    // The channel's lock for this direction guards these.
    private long timeoutNanos;
    private long start;

    /** @param isShut tells whether the direction has been shut down */
    <C extends Channel & WrappingChannel> BlockingCall(
            SocketContext context, C channel, @Nullable BlockingLock blockingLock, BooleanSupplier isShut) {
        this.blockingLock = blockingLock;
        this.channel = channel;
        plain = context.plain();
        wait = new BlockingWait(context.pollers(), channel, blockingLock);
        pointless = () -> !channel.isOpen() || isShut.getAsBoolean();
    }

    void begin(long timeout) throws IOException {
        if (blockingLock != null) {
            blockingLock.callBegins();
        }
        timeoutNanos = timeout;
        start = timeout == UNTIMED ? 0 : System.nanoTime();
        closeIfInterrupted();
    }

    /**
     * Waits until the operation is worth trying again.
     *
     * @param name the operation as the JDK's message of a timeout names it
     */
    void await(int operation, String name) throws IOException {
        long left = timeoutNanos == UNTIMED ? BlockingWait.FOREVER : timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
            throw new SocketTimeoutException(name + " timed out");
        }
        boolean interrupted = !isInterruptible() && Thread.interrupted();
        try {
            wait.await(operation, left, pointless);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        closeIfInterrupted();
        if (!channel.isOpen()) {
            throw new AsynchronousCloseException();
        }
    }

    /** Must follow a shutdown of the direction. */
    void wakeUp() {
        wait.wakeUp();
    }

    /** Must follow a close, and may follow a change of the mode. */
    void release() throws IOException {
        wait.release();
    }

    private void closeIfInterrupted() throws IOException {
        if (Thread.currentThread().isInterrupted() && isInterruptible()) {
            channel.close();
            throw new ClosedByInterruptException();
        }
    }

    /** Only a virtual thread can be interrupted out of a {@link java.net.Socket}. */
    private boolean isInterruptible() {
        return !plain || Threads.isCurrentVirtual();
    }
}
