package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** The three msg commands. */
public final class MsgTest {
    private static final Pattern URI = Pattern.compile("(ud://\\S+)\\R");

    @Test
    public void listenerWritesWhatIsSentAndNothingElse() throws IOException {
        String large = "0123456789\u00e9\n".repeat(100_000);
        try (Tool listener = new Tool("msg listen --count 3 --tag 7")) {
            String uri = listener.awaitOutput(URI).group(1);
            try (Tool ping = new Tool("msg ping --count 2 " + uri)) {
                assertTrue(ping.succeeds().matches("(" + uri + " answered in [0-9.]+ us\n){2}"), ping.out());
            }
            for (String message : List.of("first", "", large)) {
                try (Tool sender = new Tool("msg send -P ofa-v2-scif0 --tag 7 " + uri).feed(message)) {
                    assertEquals(sender.succeeds() + sender.err(), "");
                }
            }
            assertEquals(listener.succeeds(), "first" + large);
            assertEquals(listener.err(), uri + "\n");
        }
    }

    @Test(groups = Groups.SLOW)
    public void sendAndPingFailWhenTheListenerIsKilled() throws IOException {
        String uri;
        try (Tool listener = new Tool("msg listen")) {
            uri = listener.awaitOutput(URI).group(1);
        }
        try (Tool sender = new Tool("msg send " + uri).feed("lost");
                Tool ping = new Tool("msg ping " + uri)) {
            sender.failsWith(uri + " is gone");
            ping.failsWith(uri + " is gone");
        }
    }

    @Test(groups = Groups.SLOW)
    public void senderWaitsForAListenerThatRestartsOnItsPort() throws IOException {
        String port;
        try (Tool listener = new Tool("msg listen --port 0")) {
            port = listener.awaitOutput(Pattern.compile("localhost:(\\d+)\n")).group(1);
        }
        try (Tool sender = new Tool("msg send --timeout 60 localhost:" + port).feed("again");
                Tool listener = new Tool("msg listen --count 1 --port " + port)) {
            assertEquals(sender.succeeds(), "");
            assertEquals(listener.succeeds(), "again");
        }
    }

    @Test
    public void mistakesAreNamed() throws IOException {
        try (Tool uri = new Tool("msg send ud://5.6");
                Tool count = new Tool("msg listen --count 0");
                Tool port = new Tool("msg listen --port 65536");
                Tool timeout = new Tool("msg ping --timeout NaN ud://5.6.1")) {
            uri.refuses("three numbers");
            count.refuses("--count");
            port.refuses("--port");
            timeout.refuses("--timeout");
        }
    }
}
