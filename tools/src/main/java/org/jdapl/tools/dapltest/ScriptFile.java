package org.jdapl.tools.dapltest;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.internal.text.ConfText;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.InputFiles;

/** Reads the arguments of {@code -f FILE}. Blanks and line ends part the words, and a word that starts with # ends its line. */
final class ScriptFile {
    private static final Pattern COMMENT = Pattern.compile("(?:^| )#.*", Pattern.DOTALL);

    private ScriptFile() {}

    static List<String> read(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            List<String> words = words(InputFiles.read(in, file.toString(), "script file"));
            if (words.isEmpty()) {
                throw new CommandException("the script file " + file + " has no arguments");
            }
            return words;
        } catch (IOException e) {
            throw new CommandException("cannot read the script file", e);
        }
    }

    /** A command that was pasted from a shell may start with the program's name, and have a backslash at line ends. */
    private static List<String> words(byte[] content) {
        return ConfText.lines(content).stream()
                .map(line -> COMMENT.matcher(line).replaceFirst(""))
                .flatMap(line -> Stream.of(line.split(" ", -1)))
                .filter(word -> !word.isEmpty() && !word.equals("\\"))
                .dropWhile(word -> word.matches("(?:.*/)?(?:jdapl|dapltest)"))
                .toList();
    }
}
