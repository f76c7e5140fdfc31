package org.jdapl.tools.dtest.common;

import org.jdapl.tools.cli.ErrorReport;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The base of each test's own options: the {@code -v} flag, and the reporting of a wrong command line. */
public abstract class AbstractOptions {
    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec command;

    @Option(names = "-v", order = 30, description = "Trace each step.")
    private boolean verbose;

    public final boolean verbose() {
        return verbose;
    }

    protected final void requireAtLeast(String option, int value, int min) {
        requireRange(option, value, min, Integer.MAX_VALUE);
    }

    protected final void requireRange(String option, int value, int min, int max) {
        ErrorReport.requireRange(command, option, value, min, max);
    }

    protected final ParameterException usageError(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    protected final void note(String message) {
        ErrorReport.note(command, message);
    }
}
