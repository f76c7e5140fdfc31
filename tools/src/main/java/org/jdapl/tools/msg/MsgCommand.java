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
        description = {
            "Sends and receives messages with jdapl's messaging library.",
            "",
            "Each command opens a messenger, which exchanges messages with other messengers over"
                    + " datagrams. 'listen' prints its address, which you then pass to 'send' or 'ping'.",
            ""
        },
        footer = {
            "",
            "Example, in two terminals:",
            "  jdapl msg listen --port 7000",
            "  echo hello | jdapl msg send localhost:7000"
        },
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
