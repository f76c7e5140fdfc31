package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.List;
import java.util.regex.MatchResult;

/** Starts the sides of one of the test programs that both C DAPL and jdapl have. Blanks separate the flags. */
record Sides(String program) {
    /** The groups are the port and the qualifier that our server got. */
    static final String PLACE = "TCP port (\\d+), qualifier (\\d+)\\n";

    Program c(Transport transport, String flags) throws IOException {
        return Program.start(words("stdbuf -oL " + line(transport, flags)));
    }

    Program ours(Transport transport, String flags) {
        return Program.inThisJvm(words(line(transport, flags)));
    }

    /** Waits for the exit status 0 of both, and after a failure shows what each printed. */
    static void succeed(Program side, Program peer) {
        try {
            side.succeeds();
        } catch (AssertionError failure) {
            throw new AssertionError("a side failed against " + peer, failure);
        }
        peer.succeeds();
    }

    /** Waits until our server listens, and returns the flags that lead our client to it. */
    static String clientFlagsFor(Program server) throws InterruptedException {
        MatchResult place = server.await(PLACE);
        return " -h 127.0.0.1 --port " + place.group(1) + " --qualifier " + place.group(2);
    }

    private String line(Transport transport, String flags) {
        return program + " -P " + transport.entry() + " " + flags;
    }

    static List<String> words(String line) {
        return List.of(line.split(" ", -1));
    }
}
