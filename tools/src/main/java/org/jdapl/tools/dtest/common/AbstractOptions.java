package org.jdapl.tools.dtest.common;

import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.IgnoredFlags;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The base of each test's own options: the {@code -v} flag, and the reporting of a wrong command line. */
public abstract class AbstractOptions {
    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec command;

    @Option(names = "-v", order = 30, description = "Print each step.")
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

    /** Tells the user that a flag does not count as it was typed. */
    protected final void noteFlag(String message) {
        IgnoredFlags.note(command, message);
    }

    public final void noteNoEffect(String circumstance, String... options) {
        IgnoredFlags.noteNoEffect(command, circumstance, options);
    }

    /** Tells the user of a limit that only the open adapter shows. Of a pair, the client does so. */
    public final void note(String message) {
        if (!IgnoredFlags.isGiven(command, IgnoredFlags.PAIRED + "server")) {
            ErrorReport.note(command, message);
        }
    }
}
