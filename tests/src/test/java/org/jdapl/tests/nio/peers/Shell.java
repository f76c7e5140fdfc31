package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;

import org.jdapl.tests.support.Background;

/** Runs the commands with which cases set up their networks. */
final class Shell {
    private Shell() {}

    static void run(String script) {
        int status = Background.call(() -> new ProcessBuilder("sh", "-ec", script)
                        .inheritIO()
                        .start()
                        .waitFor())
                .result();
        assertEquals(status, 0, "the exit status of " + script);
    }
}
