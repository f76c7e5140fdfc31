package org.jdapl.nio;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Objects;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Creates sockets whose connections start as TCP, and move to shared memory or RDMA if the server uses jdapl too. The
 * factory works whether or not {@link JdaplSelectorProvider} is installed as the JVM's selector provider.
 */
public final class JdaplSocketFactory extends SocketFactory {
    private final JdaplSelectorProvider provider;

    /**
     * Creates a factory that uses the installed {@link JdaplSelectorProvider}. If none is installed, all factories that
     * are created this way share one provider.
     */
    public JdaplSocketFactory() {
        this(JdaplSelectorProvider.forFactories());
    }

    /** Creates a factory that uses the given provider's adapters and counters. */
    public JdaplSocketFactory(JdaplSelectorProvider provider) {
        this.provider = Objects.requireNonNull(provider, "provider");
    }

    /**
     * Returns a new factory. This method is for libraries that are configured with the name of a factory class, and
     * call its static {@code getDefault}.
     */
    public static SocketFactory getDefault() {
        return new JdaplSocketFactory();
    }

    @Override
    public Socket createSocket() throws IOException {
        return provider.engine.openSocket();
    }

    @Override
    public Socket createSocket(@Nullable String host, int port) throws IOException {
        return connect(addressOf(host, port), null);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return connect(new InetSocketAddress(Objects.requireNonNull(host, "host"), port), null);
    }

    @Override
    public Socket createSocket(@Nullable String host, int port, @Nullable InetAddress localHost, int localPort)
            throws IOException {
        return connect(addressOf(host, port), new InetSocketAddress(localHost, localPort));
    }

    @Override
    public Socket createSocket(InetAddress host, int port, @Nullable InetAddress localHost, int localPort)
            throws IOException {
        return connect(
                new InetSocketAddress(Objects.requireNonNull(host, "host"), port),
                new InetSocketAddress(localHost, localPort));
    }

    private Socket connect(InetSocketAddress remote, @Nullable InetSocketAddress local) throws IOException {
        Socket socket = createSocket();
        try {
            if (local != null) {
                socket.bind(local);
            }
            socket.connect(remote);
            return socket;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    /** As for {@link Socket}, no name means the loopback. */
    private static InetSocketAddress addressOf(@Nullable String host, int port) {
        return host == null
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), port)
                : new InetSocketAddress(host, port);
    }
}
