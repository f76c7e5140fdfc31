package org.jdapl.tools.cli;

import java.io.PrintWriter;
import java.time.Duration;
import org.jdapl.dat.DatException;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Tells the user why a command failed. Only a bug in this program gets a stack trace. */
public final class ErrorReport {
    private ErrorReport() {}

    /** Reports a failure on standard error, and returns the exit status. */
    public static int failure(CommandLine command, Exception failure) {
        if (failure instanceof CommandException || failure instanceof DatException) {
            note(command.getCommandSpec(), Text.explain(failure));
        } else {
            failure.printStackTrace(new TraceWriter(command.getErr()));
            command.getErr().flush();
        }
        return ExitCode.SOFTWARE;
    }

    /** Reports a wrong command line on standard error, and returns the exit status. */
    public static int usage(ParameterException usageError) {
        CommandSpec command = usageError.getCommandLine().getCommandSpec();
        PrintWriter err = usageError.getCommandLine().getErr();
        note(command, String.valueOf(usageError.getMessage()));
        UnmatchedArgumentException.printSuggestions(usageError, err);
        err.println("See '" + command.qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    /** Prints a line on standard error, under the command's name. */
    public static void note(CommandSpec command, String message) {
        Text.printLine(command.commandLine().getErr(), command.qualifiedName() + ": " + message);
    }

    /** Rejects an option whose value lies outside a range. The range includes both ends. */
    public static void requireRange(CommandSpec command, String option, long value, long min, long max) {
        if (value < min || value > max) {
            String limit = value < min ? "at least " + min : "at most " + max;
            throw new ParameterException(command.commandLine(), option + " must be " + limit + ", not " + value);
        }
    }

    /** Rejects a duration of 0. */
    public static void requirePositive(CommandSpec command, String option, Duration value) {
        if (value.isZero()) {
            throw new ParameterException(command.commandLine(), option + " must be above 0");
        }
    }

    /**
     * Escapes each line of a stack trace, except for its indentation. A throwable passes its whole message in one call,
     * so a line feed within a message is escaped too.
     */
    private static final class TraceWriter extends PrintWriter {
        TraceWriter(PrintWriter err) {
            super(err);
        }

        @Override
        public void println(Object line) {
            String text = String.valueOf(line);
            int indent = 0;
            while (text.startsWith("\t", indent)) {
                indent++;
            }
            println(text.substring(0, indent) + Text.printable(text.substring(indent)));
        }
    }
}
