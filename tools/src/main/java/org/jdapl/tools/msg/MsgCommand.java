package org.jdapl.tools.msg;

import java.util.concurrent.Callable;
import org.jdapl.tools.cli.HelpOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The parent of the three messaging commands. */
@Command(
        name = "msg",
        description = "Sends and receives messages over datagrams.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {ListenCommand.class, SendCommand.class, PingCommand.class})
public final class MsgCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() {
        command.commandLine().usage(command.commandLine().getErr());
        return ExitCode.USAGE;
    }
}
