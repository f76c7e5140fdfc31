package org.jdapl.nio;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Objects;
import javax.net.ServerSocketFactory;
import org.jspecify.annotations.Nullable;

/** Makes server sockets whose connections start as TCP, and move to jdapl if the client has it too. It needs no flag. */
public final class JdaplServerSocketFactory extends ServerSocketFactory {
    private final JdaplSelectorProvider provider;

    /** Uses the installed {@link JdaplSelectorProvider}, or else one that all factories share. */
    public JdaplServerSocketFactory() {
        this(JdaplSelectorProvider.forFactories());
    }

    /** Uses a provider's adapters and counters. */
    public JdaplServerSocketFactory(JdaplSelectorProvider provider) {
        this.provider = Objects.requireNonNull(provider, "provider");
    }

    /** Returns a factory, for the libraries that call this method of a class which they are given by name. */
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
