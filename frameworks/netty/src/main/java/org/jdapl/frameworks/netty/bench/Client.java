package org.jdapl.frameworks.netty.bench;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.Closeable;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Times the <i>operations</i> of a workload, one at a time: exchanges, or whole short connections. */
// Whatever fails ends the connection, and the turn then runs into its timeout at the latest.
@SuppressWarnings("FutureReturnValueIgnored")
final class Client implements Closeable {
    private static final int TIMEOUT_SECONDS = 30;

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final ByteBuf request =
            Unpooled.directBuffer(Workload.REQUEST_BYTES).writeZero(Workload.REQUEST_BYTES);
    private final List<Channel> kept = new ArrayList<>();
    private final Workload workload;
    private final Bootstrap bootstrap;

    // The state of a turn, which belongs to the event loop.
    private final List<Double> afterPause = new ArrayList<>();
    private CompletableFuture<Double> result = new CompletableFuture<>();
    private long turnStart;
    private long turnNanos;
    private long exchangeStart;
    private int operations;
    private int nextKept;
    private int exchangesLeft;
    private int unread;

    Client(Workload workload, int port) {
        this.workload = workload;
        bootstrap = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .handler(new Replies())
                .remoteAddress(InetAddress.getLoopbackAddress(), port);
        for (int i = 0; i < workload.keptConnections; i++) {
            kept.add(bootstrap.connect().syncUninterruptibly().channel());
        }
    }

    /** Runs for about so long, and returns the nanoseconds of an operation: the mean, or with pauses the median. */
    double turn(long nanos) {
        CompletableFuture<Double> answer = new CompletableFuture<>();
        loop.execute(() -> {
            result = answer;
            afterPause.clear();
            operations = 0;
            turnNanos = nanos;
            turnStart = System.nanoTime();
            startOperation();
        });
        return answer.orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
    }

    private void startOperation() {
        if (kept.isEmpty()) {
            exchangesLeft = workload.shortExchanges;
            bootstrap.connect().addListener((ChannelFutureListener) connect -> {
                if (connect.isSuccess()) {
                    sendRequest(connect.channel());
                } else {
                    result.completeExceptionally(connect.cause());
                }
            });
            return;
        }
        Channel channel = kept.get(nextKept);
        nextKept = (nextKept + 1) % kept.size();
        if (workload.pauseMillis == 0) {
            sendRequest(channel);
            return;
        }
        Runnable timed = () -> {
            exchangeStart = System.nanoTime();
            sendRequest(channel);
        };
        loop.schedule(timed, workload.pauseMillis, TimeUnit.MILLISECONDS);
    }

    private void sendRequest(Channel channel) {
        unread = workload.replyBytes;
        channel.writeAndFlush(request.retainedDuplicate());
    }

    private void endExchange(Channel channel) {
        if (!kept.isEmpty()) {
            endOperation();
        } else if (--exchangesLeft > 0) {
            sendRequest(channel);
        } else {
            channel.close().addListener(closed -> endOperation());
        }
    }

    private void endOperation() {
        long now = System.nanoTime();
        operations++;
        if (workload.pauseMillis > 0) {
            afterPause.add((double) (now - exchangeStart));
        }
        if (now - turnStart < turnNanos) {
            startOperation();
        } else if (afterPause.isEmpty()) {
            result.complete((double) (now - turnStart) / operations);
        } else {
            result.complete(Quartiles.of(afterPause.stream()).median());
        }
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.MINUTES).syncUninterruptibly();
        request.release();
    }

    @ChannelHandler.Sharable
    private final class Replies extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            unread -= bytes.readableBytes();
            bytes.release();
            if (unread < 0) {
                throw new IllegalStateException("the reply has " + -unread + " bytes too many");
            }
            if (unread == 0) {
                endExchange(context.channel());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            result.completeExceptionally(cause);
        }
    }
}
