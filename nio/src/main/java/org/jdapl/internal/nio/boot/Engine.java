package org.jdapl.internal.nio.boot;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.ProtocolFamily;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;

/** What the public classes need of the rest, which may be in another class loader. */
public interface Engine {
    /** Creates the engine of a provider, and throws if a setting is bad. */
    static Engine load(SelectorProvider provider) {
        try {
            return Class.forName("org.jdapl.internal.nio.socket.SocketEngine", true, BundledLibraries.loader())
                    .asSubclass(Engine.class)
                    .getConstructor(SelectorProvider.class)
                    .newInstance(provider);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException refusal ? refusal : new IllegalStateException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the jar of jdapl's selector provider is incomplete", e);
        }
    }

    SelectorProvider jdk();

    AbstractSelector openSelector() throws IOException;

    SocketChannel openSocketChannel(@Nullable ProtocolFamily family) throws IOException;

    ServerSocketChannel openServerSocketChannel(@Nullable ProtocolFamily family) throws IOException;

    Socket openSocket() throws IOException;

    ServerSocket openServerSocket() throws IOException;

    /** Returns the counters as the public interface, which this package cannot name. */
    <T> T counters(Class<T> type);
}
