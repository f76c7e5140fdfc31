package org.jdapl.tests.support;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts Java programs with the class path and the settings of the tests. */
public final class Jvm {
    private static final Pattern SETTING = Pattern.compile("(?i)(jdapl|dapl|dat)[._].*|java\\.io\\.tmpdir");

    private Jvm() {}

    /** Returns the command for a main class or a source file. Only the program writes to its standard output. */
    public static ProcessBuilder command(String program) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-ea",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+DisplayVMOutputToStderr",
                "-Xlog:disable",
                "-XX:+UseSerialGC",
                "-XX:MaxDirectMemorySize=4g",
                "-cp",
                Stream.of(System.getProperty("java.class.path").split(":", -1))
                        .map(place -> Path.of(place).toAbsolutePath().toString())
                        .collect(Collectors.joining(":"))));
        for (String name : System.getProperties().stringPropertyNames()) {
            if (SETTING.matcher(name).matches()) {
                command.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        command.add(program);
        return new ProcessBuilder(command);
    }
}
