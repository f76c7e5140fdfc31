package org.jdapl.tools.cli;

import java.io.PrintWriter;
import org.jdapl.dat.DatException;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Tells the user why a command failed. Only a fault of this program gets a stack trace. */
public final class ErrorReport {
    private ErrorReport() {}

    /** Reports a failure on standard error, and returns the exit status. */
    public static int failure(CommandLine command, Exception failure) {
        if (failure instanceof CommandException || failure instanceof DatException) {
            note(command.getCommandSpec(), String.valueOf(failure.getMessage()));
        } else {
            failure.printStackTrace(new TraceWriter(command.getErr()));
            command.getErr().flush();
        }
        return ExitCode.SOFTWARE;
    }

    /** Reports a wrong command line on standard error, and returns the exit status. */
    public static int usage(ParameterException mistake) {
        CommandSpec command = mistake.getCommandLine().getCommandSpec();
        PrintWriter err = mistake.getCommandLine().getErr();
        note(command, String.valueOf(mistake.getMessage()));
        UnmatchedArgumentException.printSuggestions(mistake, err);
        err.println("See '" + command.qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    /** Prints a line on standard error, under the command's name. */
    public static void note(CommandSpec command, String message) {
        Text.printLine(command.commandLine().getErr(), command.qualifiedName() + ": " + message);
    }

    /** Refuses an option whose value lies outside a range, both ends included. */
    public static void requireRange(CommandSpec command, String option, long value, long least, long most) {
        if (value < least || value > most) {
            String limit = value < least ? "at least " + least : "at most " + most;
            throw new ParameterException(command.commandLine(), option + " must be " + limit + ", not " + value);
        }
    }

    /** Escapes each line of a stack trace but for its indentation. A throwable hands over each with its whole message. */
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
