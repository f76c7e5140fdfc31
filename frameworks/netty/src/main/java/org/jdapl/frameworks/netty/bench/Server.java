package org.jdapl.frameworks.netty.bench;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Answers the requests of a workload, on one event loop. */
final class Server implements Closeable {
    private static final int WRITE_BYTES = 64 << 10;

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final ByteBuf block = Unpooled.directBuffer(WRITE_BYTES).writeZero(WRITE_BYTES);
    private final Path file = Files.createTempFile("jdapl-bench-nio", null);
    private final Workload workload;
    private final Channel listener;

    Server(Workload workload) throws IOException {
        this.workload = workload;
        if (workload.reply == Workload.Reply.FILE_REGION) {
            Files.write(file, new byte[workload.replyBytes]);
        }
        listener = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                // With the default, each write alone would make the channel unwritable.
                .childOption(
                        ChannelOption.WRITE_BUFFER_WATER_MARK,
                        new WriteBufferWaterMark(2 * WRITE_BYTES, 4 * WRITE_BYTES))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(workload.reply == Workload.Reply.ECHO ? new Echo() : new Download());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel();
    }

    int port() {
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    @Override
    public void close() throws IOException {
        loop.shutdownGracefully(0, 1, TimeUnit.MINUTES).syncUninterruptibly();
        block.release();
        Files.delete(file);
    }

    // A write that fails reaches the client as a connection that has ended.
    @SuppressWarnings("FutureReturnValueIgnored")
    private static final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.writeAndFlush(message);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private final class Download extends ChannelInboundHandlerAdapter {
        private int requestBytes;
        private int unsent;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            requestBytes += bytes.readableBytes();
            bytes.release();
            if (requestBytes < Workload.REQUEST_BYTES) {
                return;
            }
            requestBytes = 0;
            if (workload.reply == Workload.Reply.FILE_REGION) {
                context.writeAndFlush(new DefaultFileRegion(file.toFile(), 0, workload.replyBytes));
            } else {
                unsent = workload.replyBytes;
                send(context);
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            send(context);
        }

        private void send(ChannelHandlerContext context) {
            while (unsent > 0 && context.channel().isWritable()) {
                int length = Math.min(unsent, WRITE_BYTES);
                unsent -= length;
                context.writeAndFlush(block.retainedSlice(0, length));
            }
        }
    }
}
