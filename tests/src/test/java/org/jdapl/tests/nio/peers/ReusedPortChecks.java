package org.jdapl.tests.nio.peers;

import static java.net.StandardSocketOptions.SO_LINGER;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** After a reset, the kernel gives a connection's ports to the next one, though an application may still have the old channel. */
public final class ReusedPortChecks extends PeersCase {
    /** The reads or writes after which a client offers. */
    private static final int CALLS = 16;

    @Test(groups = Groups.SMOKE)
    public void deadClientDoesNotClaimTheNextConnection() throws IOException {
        startOpen().run(sockets -> {
            try (ServerSocketChannel listener = listen();
                    SocketChannel dead = connectFromAPortOfItsOwn(listener);
                    Socket next = new Socket()) {
                SocketChannel first = listener.accept();
                first.write(ByteBuffer.allocate(CALLS));
                reset(first);
                next.bind(dead.getLocalAddress());
                next.connect(listener.getLocalAddress());
                try (SocketChannel second = listener.accept()) {
                    long moved = Counts.now().moved();
                    for (int i = 0; i < CALLS; i++) {
                        assertEquals(dead.read(ByteBuffer.allocate(1)), 1);
                    }
                    awaitAnswer();
                    assertEquals(Counts.now().moved(), moved);
                    second.write(ByteBuffer.wrap(new byte[] {7}));
                    assertEquals(next.getInputStream().read(), 7);
                }
            }
        });
    }

    @Test
    public void deadServerDoesNotClaimTheNextConnection() throws IOException {
        startOpen().run(sockets -> {
            try (ServerSocketChannel listener = listen();
                    SocketChannel next = SocketChannel.open()) {
                SocketChannel first = connectFromAPortOfItsOwn(listener);
                SocketAddress port = first.getLocalAddress();
                try (SocketChannel dead = listener.accept()) {
                    assertEquals(dead.getRemoteAddress(), port);
                    reset(first);
                    next.bind(port).connect(listener.getLocalAddress());
                    long moved = Counts.now().moved();
                    for (int i = 0; i < CALLS; i++) {
                        next.write(ByteBuffer.allocate(1));
                    }
                    awaitAnswer();
                    assertEquals(Counts.now().moved(), moved);
                    assertEquals(Counts.now().reasons().get("REFUSED"), Long.valueOf(1));
                }
                try (SocketChannel second = listener.accept()) {
                    next.shutdownOutput();
                    assertEquals(second.socket().getInputStream().readAllBytes().length, CALLS);
                }
            }
        });
    }

    /** Returns a program whose adapter is open. */
    private JdaplProgram startOpen() throws IOException {
        JdaplProgram program = start();
        movedWithin(program, program.listen(LOOPBACK));
        return program;
    }

    /** A port that connect chooses may also be another connection's, and could then not be bound again. */
    private static SocketChannel connectFromAPortOfItsOwn(ServerSocketChannel listener) throws IOException {
        SocketChannel client = SocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        client.connect(listener.getLocalAddress());
        return client;
    }

    /** On the loopback, the reset has reached the peer when this returns. */
    private static void reset(SocketChannel closing) throws IOException {
        closing.setOption(SO_LINGER, 0).close();
    }

    private static void awaitAnswer() {
        until(
                () -> "the offer is answered: " + Counts.now(),
                () -> !Counts.now().reasons().containsKey("PENDING"));
    }
}
