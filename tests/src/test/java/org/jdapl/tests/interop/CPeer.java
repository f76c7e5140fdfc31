package org.jdapl.tests.interop;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;

/** A process of {@code dat-peer.c}. Closing this object kills the process. */
final class CPeer implements AutoCloseable {
    /**
     * The C program's private data and its message. With the NUL it fills cma's request, the smallest of the limits.
     */
    static final String TEXT = "from C: abcdefghijklmnopqrstuvwxyz 0123456789 ABCDEFGHI";

    private static final String LISTENING = "^listening (\\d+) (\\w+)\\n";
    private static final String SEEN = "^saw (.*)\\n";

    private final Program program;
    private int seen;

    private CPeer(Transport transport, String action, String... rest) throws IOException {
        String path = System.getProperty("jdapl.test.cpeer", "tests/target/dat-peer");
        assertTrue(Files.isExecutable(Path.of(path)), path + " is missing: compile dat-peer.c with -ldat2");
        List<String> command = new ArrayList<>(List.of(path, transport.entry(), action, TEXT));
        command.addAll(List.of(rest));
        program = Program.start(command);
    }

    /** Starts a listener that will {@code accept}, {@code reject} or {@code ignore} one request. */
    static CPeer listening(Transport transport, String answer) throws IOException {
        return new CPeer(transport, answer);
    }

    /** Starts a client of a service point. */
    static CPeer connecting(Transport transport, ServicePoint listener, Duration timeout) throws IOException {
        return connecting(transport, listener.adapter().address(), listener.qualifier(), timeout, 1);
    }

    /** Starts a client that makes its attempts one after another, each with a new endpoint. */
    static CPeer connecting(Transport transport, IaAddress address, long qualifier, Duration timeout, int attempts)
            throws IOException {
        return new CPeer(
                transport,
                "connect",
                HexFormat.of().formatHex(address.toBytes()),
                Long.toString(qualifier),
                Long.toString(timeout.toMillis()),
                Integer.toString(attempts));
    }

    /** Waits until the program listens, and returns its qualifier. */
    long qualifier() throws InterruptedException {
        return Long.parseLong(program.await(LISTENING).group(1));
    }

    /** Waits until the program listens, and returns its adapter's address. */
    IaAddress address() throws InterruptedException {
        return IaAddress.fromBytes(
                HexFormat.of().parseHex(program.await(LISTENING).group(2)));
    }

    /** Waits for the next event that the program reports, which must be this event with this private data. */
    void expect(EventType type, String text) throws InterruptedException {
        expectLine(type.name(), text);
    }

    void expectMessage(String text) throws InterruptedException {
        expectLine("MESSAGE", text);
    }

    /** Waits for a terminal event, and for the exit that follows it. */
    void expectEnd(EventType type, String text) throws InterruptedException {
        expect(type, text);
        program.succeeds();
    }

    void kill() {
        program.kill();
    }

    @Override
    public void close() {
        program.close();
    }

    private void expectLine(String what, String text) throws InterruptedException {
        program.await("(?:^saw .*\\n(?s:.*?)){" + (seen + 1) + "}");
        assertEquals(program.findAll(SEEN).get(seen++), what + " '" + text + "'", program.toString());
    }
}
