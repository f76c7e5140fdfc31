package org.jdapl.tests.nio.difference;

import static java.nio.channels.SelectionKey.OP_READ;
import static org.jdapl.tests.support.Waiting.QUIET;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jdapl.tests.support.Background;
import org.testng.annotations.Test;

/** The sockets that {@code socket()} gives for channels. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class AdaptorChecks extends SocketCase {
    @Override
    Socket unconnected(Trial t) throws IOException {
        return t.channel().socket();
    }

    @Override
    ServerSocket unbound(Trial t) throws IOException {
        return t.unboundListener().socket();
    }

    public void adaptorAndChannelAreOne(Route route) {
        Trial.compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            ServerSocket adaptor = listener.socket();
            t.see(() ->
                    (listener.socket() == adaptor) + " " + (listener.socket().getChannel() == listener));
            Sockets pair = connect(t, listener.socket());
            SocketChannel client = pair.client().getChannel();
            SocketChannel server = pair.server().getChannel();
            t.see(() -> List.of(client.socket() == pair.client(), server.socket() == pair.server()));
            t.see(() -> List.of(client.isConnected(), server.isBlocking(), server.provider() == t.provider()));
            Io.write(client, "a");
            pair.client().getOutputStream().write('b');
            t.see(() -> pair.server().getInputStream().read() + Io.read(server, 1));
            SelectionKey key = server.configureBlocking(false).register(t.selector(), OP_READ);
            pair.server().close();
            t.see(() -> server.isOpen() + " " + key.isValid());
            listener.socket().close();
            t.see(listener::isOpen);
        });
    }

    public void adaptorRefusesToBlockInNonBlockingMode(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.nonBlockingPair();
            Socket socket = pair.client().socket();
            Io.write(pair.server(), "a");
            Io.awaitArrival(socket, 1);
            t.see(socket.getInputStream()::read);
            t.attempt(() -> socket.getOutputStream().write(1));
            ServerSocketChannel listener = t.listener();
            listener.configureBlocking(false);
            t.see(listener.socket()::accept);
            listener.socket().setSoTimeout(1);
            t.see(listener.socket()::accept);
            SocketChannel client = t.channel();
            client.configureBlocking(false);
            t.attempt(() -> client.socket().connect(listener.getLocalAddress()));
            t.see(client::isOpen);
        });
    }

    public void timeoutDoesNotApplyToTheChannel(Route route) {
        Trial.compare(route, t -> {
            Pair pair = t.pair();
            pair.client().socket().setSoTimeout(1);
            Background<String> reader = t.blocked(() -> pair.client().read(Io.room()));
            t.see(() -> t.emptySelector().select(QUIET.toMillis()));
            Io.write(pair.server(), "a");
            t.see(reader::result);
        });
    }

    public void interruptClosesTheChannelOfABlockedStream(Route route) {
        Trial.compare(route, t -> {
            for (int timeout : new int[] {0, Integer.MAX_VALUE}) {
                Socket socket = connect(t).client();
                socket.setSoTimeout(timeout);
                Background<String> reader = t.blocked(socket.getInputStream()::read);
                reader.interrupt();
                t.see(reader::result);
                t.see(socket::isClosed);
            }
        });
    }
}
