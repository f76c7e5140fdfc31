package org.jdapl.tools.cli;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Tells the user of flags that are accepted, as C's programs accept them, but do not count as they were typed. */
public final class IgnoredFlags {
    /** Starts the hidden options of the sides of a pair, whose runner has said all there is to say. */
    public static final String PAIRED = "--as-paired-";

    private IgnoredFlags() {}

    public static boolean isGiven(CommandSpec command, String option) {
        return command.commandLine().getParseResult().hasMatchedOption(option);
    }

    /** Names those of the options that were given. The circumstance completes "has no effect". */
    public static void noteNoEffect(CommandSpec command, String circumstance, String... options) {
        List<String> given =
                Stream.of(options).filter(option -> isGiven(command, option)).toList();
        if (!given.isEmpty()) {
            note(
                    command,
                    String.join(", ", given) + (given.size() == 1 ? " has" : " have") + " no effect " + circumstance);
        }
    }

    /** Names each option that was given different values. */
    public static void noteRepeats(ParseResult parsed) {
        for (OptionSpec option : parsed.matchedOptionsSet()) {
            List<String> values = option.originalStringValues();
            if (option.arity().min() > 0 && Set.copyOf(values).size() > 1) {
                note(
                        parsed.commandSpec(),
                        option.longestName() + " is given " + values.size() + " times; the last value is used: "
                                + values.get(values.size() - 1));
            }
        }
        parsed.subcommands().forEach(IgnoredFlags::noteRepeats);
    }

    public static void note(CommandSpec command, String message) {
        if (command.commandLine().getParseResult().matchedOptions().stream()
                .noneMatch(option -> option.longestName().startsWith(PAIRED))) {
            ErrorReport.note(command, message);
        }
    }
}
