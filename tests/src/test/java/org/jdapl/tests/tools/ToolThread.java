package org.jdapl.tests.tools;

import static org.testng.Assert.assertFalse;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.jdapl.tests.support.Background;
import org.jdapl.tools.Main;

/** The jdapl command on a thread of this JVM, which starts far sooner than a {@link Tool}. Closing interrupts it. */
final class ToolThread extends ToolRun {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final Background<Integer> status;
    private volatile boolean ended;

    /** Starts the command with arguments that blanks separate. */
    ToolThread(String arguments) {
        status = Background.call(() -> {
            try {
                return Main.commandLine()
                        .setOut(new PrintWriter(out))
                        .setErr(new PrintWriter(err))
                        .execute(arguments.strip().split(" +", -1));
            } finally {
                ended = true;
            }
        });
    }

    /** Also checks that the command printed no result line of dtestcm or dtestsrq, which have one only for success. */
    @Override
    String fails() {
        String errors = super.fails();
        assertFalse(out().replace("Test Complete. FAILED", "").contains("Test Complete"), toString());
        return errors;
    }

    @Override
    String out() {
        return out.toString();
    }

    @Override
    String err() {
        return err.toString();
    }

    @Override
    boolean hasEnded() {
        return ended;
    }

    @Override
    int status() {
        return status.result();
    }

    @Override
    public void close() {
        status.interrupt();
        status.result();
    }
}
