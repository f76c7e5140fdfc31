package org.jdapl.benchmarks.drivers;

import java.util.Arrays;
import org.jdapl.tools.Main;

/** Takes a count and the arguments of a jdapl command, and runs it that often in this JVM, so that the last run is warm. */
public final class Repeated {
    private Repeated() {}

    public static void main(String[] arguments) {
        int status = 0;
        for (int left = Integer.parseInt(arguments[0]); left > 0 && status == 0; left--) {
            status = Main.commandLine().execute(Arrays.copyOfRange(arguments, 1, arguments.length));
        }
        System.exit(status);
    }
}
