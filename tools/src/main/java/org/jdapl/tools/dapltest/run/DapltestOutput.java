package org.jdapl.tools.dapltest.run;

import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.dtest.common.DtestOutput;
import picocli.CommandLine.Model.CommandSpec;

/** The output of dapltest, whose lines start at the margin. Any thread may use it. */
public final class DapltestOutput extends DtestOutput {
    private final CommandSpec command;

    public DapltestOutput(CommandSpec command, boolean verbose) {
        super(command.commandLine().getOut(), "", verbose);
        this.command = command;
    }

    /** Prints a line on standard error. */
    public void note(String message) {
        ErrorReport.note(command, message);
    }
}
