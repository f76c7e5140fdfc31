package org.jdapl.frameworks.netty.suite;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client that sends random bytes as fast as it may, and compares the echo with them. */
final class CheckedStream extends SimpleChannelInboundHandler<ByteBuf> {
    /** The bytes repeat after so many. It is a prime, so that the loss of a ring's worth would show. */
    private static final int PERIOD = 250_007;

    private static final int LONGEST_WRITE = 100_000;

    private final Random random;
    /** Two periods, so that a range can start anywhere in the first. */
    private final ByteBuf pattern;

    private final Consumer<Throwable> failures;
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong received = new AtomicLong();
    private volatile @Nullable SocketChannel channel;
    private volatile boolean finishing;
    private volatile boolean ended;

    CheckedStream(int seed, Consumer<Throwable> failures) {
        this.failures = failures;
        random = new Random(seed);
        byte[] period = new byte[PERIOD];
        random.nextBytes(period);
        pattern = Unpooled.copiedBuffer(period, period);
    }

    /** Returns the bytes that the channel has taken. */
    long sent() {
        return sent.get();
    }

    long received() {
        return received.get();
    }

    boolean hasEnded() {
        return ended;
    }

    void setReading(boolean reading) {
        channel().config().setAutoRead(reading);
    }

    /** Shuts the output down after the current write. The server then closes. */
    void finish() {
        finishing = true;
    }

    private SocketChannel channel() {
        return requireNonNull(channel);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        channel = (SocketChannel) context.channel();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        send();
    }

    private void send() {
        if (finishing) {
            channel().shutdownOutput().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
            return;
        }
        int length = 1 + random.nextInt(LONGEST_WRITE);
        channel()
                .writeAndFlush(pattern.retainedSlice((int) (sent.get() % PERIOD), length))
                .addListener(write -> {
                    if (write.isSuccess()) {
                        sent.addAndGet(length);
                        // As a task, so that the loop can read and rebuild in between.
                        channel().eventLoop().execute(this::send);
                    } else {
                        failures.accept(write.cause());
                    }
                });
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
        int length = bytes.readableBytes();
        long offset = received.getAndAdd(length);
        if (!ByteBufUtil.equals(bytes, bytes.readerIndex(), pattern, (int) (offset % PERIOD), length)) {
            throw new AssertionError(
                    "the " + length + " bytes from offset " + offset + " are not those that were sent");
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (!finishing) {
            failures.accept(new AssertionError("the connection has ended early: " + this));
        }
        ended = true;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        failures.accept(cause);
    }

    @Override
    public String toString() {
        return sent + " bytes sent and " + received + " received";
    }
}
