package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.stream.Stream;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * No kernel delivers for a moved connection, yet a program that exits must lose no more than on TCP. The property
 * {@code jdapl.test.nio.address} names the address to listen on.
 */
public final class ExitChecks extends PeersCase {
    private static final String HOST = System.getProperty("jdapl.test.nio.address", LOOPBACK);

    /** This fits into a ring, so the writer can exit before any of it is read. */
    private static final int TAIL = 300_000;

    private static final int STATUS_AFTER_SIGTERM = 143;

    /** What a program does after its last write. */
    public enum Exit {
        CLOSES_AND_EXITS,
        EXITS,
        RETURNS_FROM_MAIN
    }

    @DataProvider
    public static Object[][] exits() {
        return Stream.of(Role.values())
                .flatMap(role -> Stream.of(Exit.values()).map(exit -> new Object[] {role, exit}))
                // Under emulation each role and each exit comes only once or twice.
                .filter(pair ->
                        TestScale.CHOSEN != TestScale.EMULATED || (pair[0] == Role.SERVER) == (pair[1] == Exit.EXITS))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "exits")
    public void writeThenExitDeliversEverything(Role role, Exit exit) throws IOException {
        JdaplProgram writer = start(FORCED);
        JdaplProgram reader = start(FORCED);
        Connection connection = role.connect(writer, reader, HOST);
        int number = role.own(connection).number();
        writer.finishWith(sockets -> {
            PatternStream stream = sockets.stream(number);
            stream.send(BULK + TAIL);
            if (exit == Exit.CLOSES_AND_EXITS) {
                stream.channel().close();
            }
            if (exit != Exit.RETURNS_FROM_MAIN) {
                System.exit(0);
            }
        });
        End end = role.peer(connection);
        end.expect(BULK);
        assertEquals(writer.awaitExit(), 0);
        end.expect(TAIL);
        end.expectEnd();
        assertEquals(reader.counts().movedReceived(), BULK + TAIL);
    }

    @Test(groups = Groups.SMOKE)
    public void sigtermGivesThePeerACleanEnd() throws IOException {
        JdaplProgram server = start(FORCED);
        JdaplProgram client = start(FORCED);
        Connection connection = Role.SERVER.connect(server, client, HOST);
        connection.server().send(TAIL);
        server.terminate();
        assertEquals(server.awaitExit(), STATUS_AFTER_SIGTERM);
        connection.client().expect(TAIL);
        connection.client().expectEnd();
        assertEquals(client.counts().movedReceived(), TAIL);
    }

    /** The exit finds the connections at every stage of their moves. */
    @Test(dataProvider = "roles")
    public void anExitDuringTheMoveDeliversEverything(Role role) throws IOException {
        int connections = 100;
        int length = 1000;
        JdaplProgram writer = start(EAGER);
        JdaplProgram reader = start(EAGER);
        JdaplProgram client = role == Role.CLIENT ? writer : reader;
        JdaplProgram server = role == Role.CLIENT ? reader : writer;
        InetSocketAddress listener = server.listen(HOST);
        Connection.open(client, server, listener).awaitMove();
        writer.finishWith(sockets -> {
            for (int number : open(sockets, role == Role.CLIENT, listener, connections, length)) {
                sockets.stream(number).send(length);
            }
            System.exit(0);
        });
        reader.run(sockets -> {
            for (int number : open(sockets, role != Role.CLIENT, listener, connections, 0)) {
                sockets.stream(number).expect(2L * length);
                sockets.stream(number).expectEnd();
            }
        });
        assertEquals(writer.awaitExit(), 0);
    }

    @Test(dataProvider = "roles")
    public void aShutdownHookCanStillUseItsConnections(Role role) throws IOException {
        JdaplProgram leaver = start(FORCED);
        JdaplProgram peer = start(FORCED);
        Connection connection = role.connect(leaver, peer, HOST);
        connection.assertCarriesOverJdapl(1);
        int number = role.own(connection).number();
        leaver.finishWith(sockets -> {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> sayFarewell(sockets.stream(number))));
            System.exit(0);
        });
        End end = role.peer(connection);
        end.expect(BULK);
        end.send(BULK);
        assertEquals(leaver.awaitExit(), 0);
        end.expect(TAIL);
        end.expectEnd();
        assertEquals(peer.counts().tcpBytes(), 0);
    }

    /** Opens connections in one burst, and writes to each as soon as it is open. */
    private static int[] open(Sockets sockets, boolean connects, InetSocketAddress listener, int count, int length)
            throws IOException {
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = connects ? sockets.connect(listener) : sockets.accept(listener.getPort());
            sockets.stream(numbers[i]).send(length);
        }
        return numbers;
    }

    /** Like Netty's graceful shutdown, this begins with a quiet period, in which any other hook can run to its end. */
    private static void sayFarewell(PatternStream stream) {
        try {
            Thread.sleep(2000);
            stream.send(BULK);
            stream.expect(BULK);
            stream.send(TAIL);
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
