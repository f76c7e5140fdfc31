package org.jdapl.benchmarks.programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Java installation. */
public record Jdk(Path home, String version) {
    public static Jdk at(Path home) throws IOException {
        Matcher version = Pattern.compile("JAVA_VERSION=\"([^\"]+)").matcher(Files.readString(home.resolve("release")));
        if (!version.find()) {
            throw new IOException(home + " names no version in its file 'release'");
        }
        return new Jdk(home, version.group(1));
    }

    /** Returns the command for a class of this class path. Flags and arguments are separated by spaces. */
    public List<String> command(String flags, Class<?> main, String arguments) {
        return Words.of(
                List.of(home.resolve("bin/java").toString(), "--enable-native-access=ALL-UNNAMED"),
                flags,
                List.of("-cp", System.getProperty("java.class.path"), main.getName()),
                arguments);
    }
}
