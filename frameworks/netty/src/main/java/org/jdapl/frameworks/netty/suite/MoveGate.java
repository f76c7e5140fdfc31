package org.jdapl.frameworks.netty.suite;

import io.netty.bootstrap.ChannelInitializerExtension;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.AbstractNioChannel;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/**
 * Keeps a new connection from its test until it has moved, which is when the provider's hold lets it write. It blocks
 * the event loop, so it does not suit a test whose client shares a loop with the server's listener.
 */
public final class MoveGate extends ChannelInitializerExtension {
    private static volatile boolean enabled;

    /** Call it before the first bootstrap is made. */
    static void install() {
        System.setProperty("io.netty.bootstrap.extensions", "serviceload");
    }

    static void setEnabled(boolean on) {
        enabled = on;
    }

    @Override
    public void postInitializeClientChannel(Channel channel) {
        addTo(channel);
    }

    @Override
    public void postInitializeServerChildChannel(Channel channel) {
        addTo(channel);
    }

    private static void addTo(Channel channel) {
        if (enabled) {
            channel.pipeline().addFirst(new AwaitWritable());
        }
    }

    private static final class AwaitWritable extends ChannelInboundHandlerAdapter {
        @Override
        public void channelActive(ChannelHandlerContext context) throws IOException {
            if (context.channel().isOpen()) {
                try (Selector selector = Selector.open()) {
                    ((AbstractNioChannel) context.channel()).unsafe().ch().register(selector, SelectionKey.OP_WRITE);
                    selector.select();
                }
            }
            context.pipeline().remove(this);
            context.fireChannelActive();
        }
    }
}
