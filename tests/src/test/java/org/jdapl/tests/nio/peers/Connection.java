package org.jdapl.tests.nio.peers;

import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Both ends of a connection, with checks of the way that its bytes take. No other connection may be busy meanwhile. */
record Connection(End client, End server) {
    private static final int SHORT = 1000;

    static Connection open(Program client, Program server, InetSocketAddress listener) {
        return new Connection(client.connect(listener), server.accept(listener));
    }

    /** Sends bytes each way. The server speaks first. */
    void exchange(long length) {
        server.sendTo(client, length);
        client.sendTo(server, length);
    }

    /** Keeps the connection busy, as a move needs, until a condition holds. */
    void exchangeUntil(Supplier<String> what, BooleanSupplier condition) {
        until(what, () -> {
            exchange(SHORT);
            return condition.getAsBoolean();
        });
    }

    /** Keeps the connection busy until a program gives this reason for a connection that has not moved. */
    void awaitReason(JdaplProgram program, String reason) {
        exchangeUntil(
                () -> reason + " is in " + program.counts(),
                () -> program.counts().reasons().containsKey(reason));
    }

    /** Keeps the connection busy until both directions have left TCP. */
    void awaitMove() {
        until(() -> "it has moved: " + counts(), () -> {
            long before = total(Counts::tcpBytes);
            exchange(SHORT);
            return total(Counts::tcpBytes) == before;
        });
        assertCarriesOverJdapl(SHORT);
    }

    void assertCarriesOverJdapl(long length) {
        assertCarries(length, Counts::movedBytes, Counts::tcpBytes);
    }

    void assertCarriesOverTcp(long length) {
        assertCarries(length, Counts::tcpBytes, Counts::movedBytes);
    }

    /** Ends one direction and then the other. */
    void assertEndsCleanly() {
        server.shutdownOutput();
        client.expectEnd();
        client.sendTo(server, SHORT);
        client.close();
        server.expectEnd();
        server.close();
    }

    private void assertCarries(long length, ToLongFunction<Counts> used, ToLongFunction<Counts> unused) {
        List<Counts> before = counts();
        exchange(length);
        List<Counts> after = counts();
        long ends = Stream.of(client, server)
                .filter(end -> end.program() instanceof JdaplProgram)
                .count();
        String change = "from " + before + " to " + after;
        assertEquals(total(after, used) - total(before, used), 2 * length * ends, change);
        assertEquals(total(after, unused), total(before, unused), change);
    }

    private List<Counts> counts() {
        return Stream.of(client.program(), server.program())
                .distinct()
                .filter(JdaplProgram.class::isInstance)
                .map(program -> ((JdaplProgram) program).counts())
                .toList();
    }

    private long total(ToLongFunction<Counts> counter) {
        return total(counts(), counter);
    }

    private static long total(List<Counts> counts, ToLongFunction<Counts> counter) {
        return counts.stream().mapToLong(counter).sum();
    }
}
