package org.jdapl.tools.cli;

import java.util.Optional;

/** What {@code bin/jdapl} gives the command's JVM, and an application does not get. */
public final class Launcher {
    /** The launcher puts this flag before the user's own. */
    public static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private static final String CONF = "org.jdapl.launcher.conf";

    private Launcher() {}

    public static boolean startedThisJvm() {
        return System.getProperty(CONF) != null;
    }

    /** Returns the archive's {@code conf/}, unless the user has named a directory or there is no archive. */
    public static Optional<String> confDirectory() {
        return Optional.ofNullable(System.getProperty(CONF)).filter(directory -> !directory.isEmpty());
    }
}
