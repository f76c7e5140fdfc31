package org.jdapl.tools.dapltest;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.TypedPaths;
import org.jdapl.tools.cli.CommandException;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Tells the three meanings of {@code -f} apart before picocli parses: a script file, an operation's flag, and F's feature. */
final class DapltestArguments implements IParameterPreprocessor {
    /** What {@code --pair} runs when it is given no test. */
    private static final List<String> SAMPLE =
            List.of("-T T -V client RW client RR client SR server RW server RR server SR".split(" ", -1));

    private static final Pattern OPERATION =
            Pattern.compile("(?is)\\s*(?:(?:client|server)\\s+(?:SR|RW|RR)\\b|R[WR]\\s+\\d).*");

    @Override
    @SuppressWarnings("JdkObsolete") // The type is picocli's.
    public boolean preprocess(Stack<String> stack, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
        List<String> typed = new ArrayList<>(stack);
        Collections.reverse(typed);
        List<String> words =
                typed.stream().flatMap(DapltestArguments::split).collect(Collectors.toCollection(ArrayList::new));
        int flag = IntStream.range(0, words.size() - 1)
                .filter(index -> namesScript(words, index))
                .findFirst()
                .orElse(-1);
        if (flag >= 0 && !asksForFeatureTest(words)) {
            List<String> option = words.subList(flag, flag + 2);
            List<String> script = readScript(command, option.get(1));
            option.clear();
            option.addAll(script);
        }
        if (words.contains("--pair")
                && words.stream().noneMatch(word -> word.startsWith("-T"))
                && firstOperation(words) == words.size()) {
            words.addAll(SAMPLE);
        }
        words.subList(firstOperation(words), words.size())
                .replaceAll(word -> word.equals("-f") ? TransferWords.REAP_FLAG : word);
        ((DapltestCommand) command.userObject()).expandedArguments = List.copyOf(words);
        stack.clear();
        Collections.reverse(words);
        stack.addAll(words);
        return false;
    }

    /** C also takes {@code -fFILE}, and a whole operation as one argument. */
    private static Stream<String> split(String word) {
        if (word.matches("-f.+")) {
            return Stream.of("-f", word.replaceFirst("-f=?", ""));
        }
        return OPERATION.matcher(word).matches() ? Stream.of(word.strip().split("\\s+", -1)) : Stream.of(word);
    }

    /** After an operation's flag comes another operation, an option or nothing. */
    private static boolean namesScript(List<String> words, int index) {
        return words.get(index).equals("-f")
                && (!words.get(index + 1).matches("(?i)client|server|-.*") || index < firstOperation(words));
    }

    private static List<String> readScript(CommandSpec command, String name) {
        try {
            return ScriptFile.read(TypedPaths.parse(name));
        } catch (BadValueException | CommandException e) {
            throw new ParameterException(command.commandLine(), String.valueOf(e.getMessage()));
        }
    }

    /** Returns the index of the first kind of operation, or the size if there is none. */
    private static int firstOperation(List<String> words) {
        return IntStream.range(0, words.size())
                .filter(index -> TransferWords.kindOf(words.get(index)).isPresent())
                .findFirst()
                .orElse(words.size());
    }

    private static boolean asksForFeatureTest(List<String> words) {
        return String.join(" ", words).matches("(?s)(?:.* )?-T[ =]?[Ff].*");
    }
}
