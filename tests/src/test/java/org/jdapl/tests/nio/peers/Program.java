package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.io.Serializable;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import org.jdapl.tests.support.Background;

/**
 * A user of socket channels, in this process or another. Steps travel to it as serialized lambdas. Another process has
 * only the provider's jar, so a class with such lambdas must name no type of DAT in the signature of a method.
 */
interface Program extends AutoCloseable {
    /** A step that has a serializable result. */
    interface Query<S, T> extends Serializable {
        T on(S subject) throws Exception;
    }

    /** A step that has no result. */
    interface Action<S> extends Serializable {
        void on(S subject) throws Exception;
    }

    /** Returns a program in this process, on the JDK's provider. */
    static Program plain() {
        assertEquals(SelectorProvider.provider().getClass().getPackageName(), "sun.nio.ch");
        Sockets sockets = new Sockets();
        return new Program() {
            @Override
            public <T> T ask(Query<Sockets, T> query) {
                return Background.call(() -> query.on(sockets)).result();
            }

            @Override
            public void close() throws IOException {
                sockets.close();
            }
        };
    }

    /** Has the program take a step, and returns its result or throws its failure. */
    <T> T ask(Query<Sockets, T> query);

    default void run(Action<Sockets> action) {
        ask(sockets -> {
            action.on(sockets);
            return null;
        });
    }

    /** Listens on a free port. */
    default InetSocketAddress listen(String host) {
        return listen(new InetSocketAddress(host, 0));
    }

    default InetSocketAddress listen(InetSocketAddress address) {
        return new InetSocketAddress(address.getAddress(), ask(sockets -> sockets.listen(address)));
    }

    default End accept(InetSocketAddress listener) {
        return new End(this, ask(sockets -> sockets.accept(listener.getPort())));
    }

    default End connect(InetSocketAddress address) {
        return new End(this, ask(sockets -> sockets.connect(address)));
    }

    /** Connects from one of several addresses of the host. */
    default End connectFrom(String host, InetSocketAddress address) {
        return new End(this, ask(sockets -> {
            SocketChannel channel = SocketChannel.open().bind(new InetSocketAddress(host, 0));
            channel.connect(address);
            return sockets.add(channel);
        }));
    }

    @Override
    void close() throws IOException;
}
