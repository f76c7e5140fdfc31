package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Waiting;
import org.jdapl.tools.Main;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** {@code dtest --pair} as real processes, on the providers that C cannot use on RoCE. */
public final class PairInterop {
    private static final String FLAGS = "-b 4096 -B 10";

    /** The runner, the server and the client start one after another. */
    private static final int JVMS = 3;

    @DataProvider(parallel = true)
    public Object[][] transports() {
        return new Object[][] {{Transport.UCM}, {Transport.MCM}};
    }

    @Test(dataProvider = "transports")
    public void aPairPasses(Transport transport) throws IOException {
        List<String> command = new ArrayList<>(Jvm.command(Main.class.getName()).command());
        command.addAll(List.of(("dtest --pair -P " + transport.entry() + " " + FLAGS).split(" ", -1)));
        try (Program pair = Program.start(command)) {
            pair.succeedsWithin(Waiting.TIMEOUT.multipliedBy(JVMS));
            DtestOutput.server(FLAGS).checkBuffers(pair);
            DtestOutput.client(FLAGS).checkBuffers(pair);
            pair.assertFinds(DtestOutput.RESULT, List.of("PASSED", "PASSED"));
        }
    }
}
