package org.jdapl.tests.nio.peers;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The listeners and connections of a {@link Program}, by numbers that can travel between processes. */
final class Sockets {
    private final Map<Integer, ServerSocketChannel> listeners = new HashMap<>();
    private final List<PatternStream> streams = new ArrayList<>();
    private final List<InputStream> held = new ArrayList<>();

    /** Returns the files that a case keeps open from one step to another. */
    List<InputStream> held() {
        return held;
    }

    /** Returns the port, which also names the listener. */
    int listen(InetSocketAddress address) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open().bind(address, 1000);
        int port = listener.socket().getLocalPort();
        listeners.put(port, listener);
        return port;
    }

    ServerSocketChannel listener(int port) {
        return listeners.get(port);
    }

    int accept(int port) throws IOException {
        return add(listener(port).accept());
    }

    int connect(InetSocketAddress address) throws IOException {
        return add(SocketChannel.open(address));
    }

    int add(SocketChannel channel) throws IOException {
        streams.add(new PatternStream(channel.setOption(StandardSocketOptions.TCP_NODELAY, true)));
        return streams.size() - 1;
    }

    PatternStream stream(int number) {
        return streams.get(number);
    }

    void close() throws IOException {
        for (PatternStream stream : streams) {
            stream.channel().close();
        }
        for (ServerSocketChannel listener : listeners.values()) {
            listener.close();
        }
    }
}
