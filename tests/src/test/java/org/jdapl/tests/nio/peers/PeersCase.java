package org.jdapl.tests.nio.peers;

import static org.jdapl.tests.support.Waiting.TIMEOUT;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.DataProvider;

/** Starts the programs of a case, and closes all that it owns. */
public abstract class PeersCase {
    static final String LOOPBACK = "127.0.0.1";
    static final String SCIF = "ofa-v2-scif0-m";

    /** More than a ring or a socket's buffers hold. */
    static final int BULK = TestScale.of(1_500_000, 10_000_000, 100_000_000);

    /** The setting with which a client offers at once, while data goes over TCP. */
    static final String EAGER = "jdapl.nio.threshold=0";

    /** The setting with which no byte is written before the move. It outlasts every wait, so it hides no stall. */
    static final String FORCED = "jdapl.nio.hold.ms=" + 10 * TIMEOUT.toMillis();

    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    @DataProvider
    public static Object[] roles() {
        return Role.values();
    }

    @AfterMethod(alwaysRun = true)
    @SuppressWarnings("try") // The statement closes the rest even if this one fails.
    public void closeOwned() throws Exception {
        if (!owned.isEmpty()) {
            AutoCloseable last = owned.removeFirst();
            try (AutoCloseable rest = this::closeOwned) {
                last.close();
            }
        }
    }

    final <T extends AutoCloseable> T own(T resource) {
        owned.addFirst(resource);
        return resource;
    }

    final JdaplProgram start(String... settings) throws IOException {
        return own(new JdaplProgram(List.of(), settings));
    }

    final Program plain() {
        return own(Program.plain());
    }

    /** Listens in this process. */
    static ServerSocketChannel listen() throws IOException {
        return ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    /** Returns a connection of a program to itself that has moved, which shows that the listener takes offers. */
    static Connection movedWithin(JdaplProgram program, InetSocketAddress listener) {
        Connection connection = Connection.open(program, program, listener);
        connection.awaitMove();
        return connection;
    }
}
