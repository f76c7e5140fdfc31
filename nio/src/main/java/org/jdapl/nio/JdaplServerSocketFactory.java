package org.jdapl.nio;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Objects;
import javax.net.ServerSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Creates server sockets whose connections start as TCP, and move to shared memory or RDMA if the client uses jdapl
 * too. The factory works whether or not {@link JdaplSelectorProvider} is installed as the JVM's selector provider.
 */
public final class JdaplServerSocketFactory extends ServerSocketFactory {
    private final JdaplSelectorProvider provider;

    /**
     * Creates a factory that uses the installed {@link JdaplSelectorProvider}. If none is installed, all factories that
     * are created this way share one provider.
     */
    public JdaplServerSocketFactory() {
        this(JdaplSelectorProvider.forFactories());
    }

    /** Creates a factory that uses the given provider's adapters and counters. */
    public JdaplServerSocketFactory(JdaplSelectorProvider provider) {
        this.provider = Objects.requireNonNull(provider, "provider");
    }

    /**
     * Returns a new factory. This method is for libraries that are configured with the name of a factory class, and
     * call its static {@code getDefault}.
     */
    public static ServerSocketFactory getDefault() {
        return new JdaplServerSocketFactory();
    }

    @Override
    public ServerSocket createServerSocket() throws IOException {
        return provider.engine.openServerSocket();
    }

    @Override
    public ServerSocket createServerSocket(int port) throws IOException {
        return createServerSocket(port, 0);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog) throws IOException {
        return createServerSocket(port, backlog, null);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog, @Nullable InetAddress address) throws IOException {
        InetSocketAddress local = new InetSocketAddress(address, port);
        ServerSocket socket = createServerSocket();
        try {
            socket.bind(local, backlog);
            return socket;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }
}
