package org.jdapl.tools.cli;

import picocli.CommandLine.Option;

/** Help has no short name, because {@code -h} is the host in C's programs. */
public final class HelpOption {
    @Option(names = "--help", usageHelp = true, description = "Print this help.")
    boolean requested;
}
