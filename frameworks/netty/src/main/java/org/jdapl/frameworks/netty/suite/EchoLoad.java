package org.jdapl.frameworks.netty.suite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.EventExecutor;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jdapl.frameworks.netty.Counters;
import org.jspecify.annotations.Nullable;

/** An echo server, and {@link CheckedStream}s that keep it busy. Clients and the server share the event loops. */
// Only the deprecated group can be told to rebuild its selectors.
@SuppressWarnings("deprecation")
final class EchoLoad implements AutoCloseable {
    /** It is odd, so that the two ends of a connection are on different loops, and each loop has ends of both kinds. */
    static final int LOOPS = 3;

    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Counters atStart = Counters.read();
    private final NioEventLoopGroup loops = new NioEventLoopGroup(LOOPS);
    private final List<CheckedStream> streams = new ArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final SocketAddress server;

    EchoLoad() throws InterruptedException {
        server = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(new Echo())
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel()
                .localAddress();
    }

    CheckedStream connect() throws InterruptedException {
        CheckedStream stream = new CheckedStream(streams.size(), this::record);
        new Bootstrap()
                .group(loops)
                .channel(NioSocketChannel.class)
                .handler(stream)
                .connect(server)
                .sync();
        streams.add(stream);
        return stream;
    }

    /** Returns when every loop has a new selector. */
    void rebuildSelectors() throws InterruptedException {
        loops.rebuildSelectors();
        for (EventExecutor loop : loops) {
            loop.submit(() -> {}).sync();
        }
    }

    void awaitMoves() throws InterruptedException {
        await("every connection has moved", () -> Counters.read().since(atStart).moved() >= 2L * streams.size());
    }

    /** Waits until each stream has got more of its bytes back. */
    void awaitProgress() throws InterruptedException {
        for (CheckedStream stream : streams) {
            long before = stream.received();
            await("a stream goes on", () -> stream.received() > before);
        }
    }

    /** Ends the streams, and checks that each got back all that it sent. */
    void finish() throws InterruptedException {
        streams.forEach(CheckedStream::finish);
        for (CheckedStream stream : streams) {
            await("a stream has ended", stream::hasEnded);
            assertEquals(stream.sent(), stream.received(), "the bytes that came back");
        }
    }

    void await(String what, BooleanSupplier condition) throws InterruptedException {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (true) {
            boolean holds = condition.getAsBoolean();
            Throwable cause = failure.get();
            if (cause != null) {
                fail("a connection has failed", cause);
            }
            if (holds) {
                return;
            }
            if (Instant.now().isAfter(deadline)) {
                fail("waited in vain until " + what + ": " + streams + ", " + Counters.read() + ", "
                        + Counters.reasons());
            }
            Thread.sleep(1);
        }
    }

    private void record(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    @Override
    public void close() {
        loops.shutdownGracefully(0, 1, TimeUnit.MINUTES).syncUninterruptibly();
    }

    /** It reads only while it can write, so that a client which stops reading fills both directions. */
    @ChannelHandler.Sharable
    private final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.writeAndFlush(message).addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            Channel channel = context.channel();
            channel.config().setAutoRead(channel.isWritable());
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            record(cause);
        }
    }
}
