package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.nio.boot.Engine;
import org.jdapl.internal.nio.move.Mover;
import org.jdapl.internal.nio.select.NioSelector;
import org.jdapl.internal.nio.select.Pollers;
import org.jspecify.annotations.Nullable;

/** Makes the channels, sockets and selectors of one provider. {@link Engine#load} finds this class by its name. */
public final class SocketEngine implements Engine {
    private final SelectorProvider jdk = JdkProvider.create();
    private final SocketContext channels;
    private final SocketContext sockets;

    public SocketEngine(SelectorProvider provider) {
        Settings settings = Settings.current();
        Pollers pollers = new Pollers(jdk, TimeUnit.MICROSECONDS.toNanos(settings.number(Setting.JDAPL_SPIN_MICROS)));
        Mover mover = new Mover(settings);
        channels = new SocketContext(provider, mover, pollers, false);
        sockets = new SocketContext(provider, mover, pollers, true);
    }

    @Override
    public SelectorProvider jdk() {
        return jdk;
    }

    @Override
    public AbstractSelector openSelector() throws IOException {
        return new NioSelector(channels.provider(), channels.pollers());
    }

    @Override
    public SocketChannel openSocketChannel(@Nullable ProtocolFamily family) throws IOException {
        return new NioSocketChannel(channels, family == null ? jdk.openSocketChannel() : jdk.openSocketChannel(family));
    }

    @Override
    public ServerSocketChannel openServerSocketChannel(@Nullable ProtocolFamily family) throws IOException {
        return new NioServerSocketChannel(
                channels, family == null ? jdk.openServerSocketChannel() : jdk.openServerSocketChannel(family));
    }

    @Override
    public Socket openSocket() throws IOException {
        return new NioSocketChannel(sockets, jdk.openSocketChannel()).socket();
    }

    @Override
    public ServerSocket openServerSocket() throws IOException {
        return new NioServerSocketChannel(sockets, jdk.openServerSocketChannel()).socket();
    }

    @Override
    public <T> T counters(Class<T> type) {
        return type.cast(channels.mover().counters());
    }
}
