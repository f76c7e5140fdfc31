package org.jdapl.tests.tools;

import java.io.IOException;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** {@code DAPL_DBG_TYPE} in the command. */
public final class LoggingTest {
    @Test(groups = Groups.SLOW)
    public void connectionStepsNameTheEntryTheEndpointAndThePeer() throws IOException {
        try (Tool pair = new Tool("dtest --pair -b 64 -B 10", "-Ddapl.dbg.type=0xffffffff")) {
            pair.succeeds();
            pair.awaitOutput(Pattern.compile("ofa-v2-scif0-m: ESTABLISHED on endpoint \\d+ \\(peer ib:\\d+:"));
        }
    }
}
