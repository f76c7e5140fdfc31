package org.jdapl.tools.cli;

import picocli.CommandLine.Option;

/** The {@code --help} option. It has no short name, because {@code -h} names the host in C's programs. */
public final class HelpOption {
    @Option(names = "--help", usageHelp = true, description = "Print this help.")
    boolean requested;
}
