package org.jdapl.tests.nio.peers;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.jdapl.tests.support.Background;

/** Passes one TCP connection on to a server, with the JDK's sockets. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket();
    private final Background<Void> relaying;

    Relay(InetSocketAddress own, InetSocketAddress server) throws IOException {
        listener.bind(own);
        relaying = Background.call(() -> {
            try (Socket front = listener.accept();
                    Socket back = new Socket(server.getAddress(), server.getPort())) {
                Background<Void> answers = Background.call(() -> copy(back, front));
                copy(front, back);
                return answers.result();
            }
        });
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    /** Waits until both directions have ended without a failure. */
    void awaitEnd() {
        relaying.result();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static Void copy(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        from.getInputStream().transferTo(to.getOutputStream());
        to.shutdownOutput();
        return null;
    }
}
