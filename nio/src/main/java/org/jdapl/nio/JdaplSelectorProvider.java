package org.jdapl.nio;

import java.io.IOException;
import java.net.ProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.Objects;
import org.jdapl.internal.nio.boot.Engine;
import org.jspecify.annotations.Nullable;

/**
 * Provides socket channels whose connections start as TCP, and move to shared memory or RDMA if the peer uses jdapl
 * too. To install the provider, run the program with
 * {@code -Djava.nio.channels.spi.SelectorProvider=org.jdapl.nio.JdaplSelectorProvider}. Pipes and datagram channels are
 * the JDK's own.
 *
 * <p>A provider opens its adapters (the shared-memory or RDMA devices) in the background when it first needs them, and
 * keeps them open until the process ends.
 */
public final class JdaplSelectorProvider extends SelectorProvider {
    private static @Nullable JdaplSelectorProvider forFactories;

    final Engine engine;

    /**
     * Creates a provider, and reads jdapl's settings from the system properties and the environment. No adapter is
     * opened yet.
     *
     * @throws RuntimeException if a setting has an invalid value. The message names the setting
     */
    public JdaplSelectorProvider() {
        engine = Engine.load(this);
    }

    /** Returns the counters, which show whether connections have moved from TCP to jdapl. */
    public NioMXBean counters() {
        return engine.counters(NioMXBean.class);
    }

    @Override
    public AbstractSelector openSelector() throws IOException {
        return engine.openSelector();
    }

    @Override
    public SocketChannel openSocketChannel() throws IOException {
        return engine.openSocketChannel(null);
    }

    @Override
    public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
        return engine.openSocketChannel(Objects.requireNonNull(family));
    }

    @Override
    public ServerSocketChannel openServerSocketChannel() throws IOException {
        return engine.openServerSocketChannel(null);
    }

    @Override
    public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
        return engine.openServerSocketChannel(Objects.requireNonNull(family));
    }

    @Override
    public DatagramChannel openDatagramChannel() throws IOException {
        return engine.jdk().openDatagramChannel();
    }

    @Override
    public DatagramChannel openDatagramChannel(ProtocolFamily family) throws IOException {
        return engine.jdk().openDatagramChannel(family);
    }

    @Override
    public Pipe openPipe() throws IOException {
        return engine.jdk().openPipe();
    }

    @Override
    public @Nullable Channel inheritedChannel() throws IOException {
        return engine.jdk().inheritedChannel();
    }

    /** Returns the installed provider if it is one of these, and otherwise one that all factories share. */
    static synchronized JdaplSelectorProvider forFactories() {
        if (forFactories == null) {
            forFactories =
                    provider() instanceof JdaplSelectorProvider installed ? installed : new JdaplSelectorProvider();
        }
        return forFactories;
    }
}
