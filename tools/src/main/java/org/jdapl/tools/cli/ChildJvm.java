package org.jdapl.tools.cli;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Starts programs in JVMs that are set up like this one. */
public final class ChildJvm {
    /** {@link #flags} includes the flags in these variables, so a child must not read them again. */
    private static final List<String> FLAG_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    /** The port of a debugger or of remote JMX cannot be shared. */
    private static final Pattern LISTENS = Pattern.compile("-agentlib:jdwp|-Xrunjdwp|-Dcom\\.sun\\.management\\.");

    private ChildJvm() {}

    /** Returns the flags of this JVM that a child can have too. */
    public static List<String> flags() {
        List<String> flags = new ArrayList<>();
        if (ModuleLayer.boot().findModule("java.management").isPresent()) {
            flags.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        } else {
            // A trimmed runtime cannot tell its flags, so they come from where the launcher and java found them.
            flags.add(Launcher.NATIVE_ACCESS);
            Stream.concat(FLAG_VARIABLES.stream(), Stream.of("JDAPL_JAVA_OPTS"))
                    .map(name -> System.getenv().getOrDefault(name, ""))
                    .flatMap(Pattern.compile("\\s+")::splitAsStream)
                    .filter(flag -> !flag.isEmpty())
                    .forEach(flags::add);
        }
        flags.removeIf(flag -> LISTENS.matcher(flag).lookingAt());
        return flags;
    }

    /** Returns the command for a program, which also gets the {@code jdapl.*} properties of this process. */
    public static ProcessBuilder command(List<String> flags, String classPath, Class<?> main, List<String> arguments) {
        List<String> line = new ArrayList<>();
        line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        line.addAll(flags);
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("jdapl.")) {
                line.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        line.addAll(List.of("-cp", classPath, main.getName()));
        line.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(line);
        FLAG_VARIABLES.forEach(builder.environment()::remove);
        return builder;
    }
}
