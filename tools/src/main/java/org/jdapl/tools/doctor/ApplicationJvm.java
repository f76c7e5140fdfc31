package org.jdapl.tools.doctor;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.regex.Pattern;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.text.BundledConf;
import org.jdapl.tools.cli.ChildJvm;
import org.jdapl.tools.cli.Launcher;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;

/**
 * The JVM in which the loopback checks run. It has the user's flags and environment, and nothing that the launcher or
 * the command adds, so it starts as an application does.
 */
final class ApplicationJvm {
    private static final String SUBJECT = "java";
    private static final String LOG_CONFIGURATION = "log4j2.configurationFile";
    private static final String JVM_WARNING = "WARNING: ";
    private static final Pattern SETTING = Pattern.compile("(J?DAPL_(?!JAVA_OPTS$).*|DAT_OVERRIDE)");

    /** Reports get pasted into bug trackers, and another program's property may be a password. */
    private static final Pattern OTHER_PROPERTY =
            Pattern.compile("(?i)-D(?!j?dapl|dat[._]|jffi|jnr|java\\.(io|library)\\.)");

    private final @Nullable String classPath;
    private final PrintWriter err;
    private final List<String> flags = ChildJvm.flags();
    private final List<String> settingWarnings = Settings.current().warnings();
    private final Set<String> warnings = new CopyOnWriteArraySet<>();

    /** Without a class path of the application's, the command's own is used. */
    ApplicationJvm(@Nullable String classPath, PrintWriter err) {
        this.classPath = classPath;
        this.err = err;
        if (Launcher.startedThisJvm()) {
            flags.remove(Launcher.NATIVE_ACCESS);
            flags.removeIf(flag -> flag.startsWith("-Dorg.jdapl.launcher."));
        }
    }

    ProcessBuilder probe(String role) {
        List<String> all = new ArrayList<>(flags);
        if (classPath != null) {
            return ChildJvm.command(all, classPath + File.pathSeparator + probeJar(), Probe.class, List.of(role));
        }
        String logging = System.getProperty(LOG_CONFIGURATION);
        if (logging != null) {
            all.add("-D" + LOG_CONFIGURATION + "=" + logging);
        }
        return ChildJvm.command(all, System.getProperty("java.class.path"), Probe.class, List.of(role));
    }

    /** Takes a line that a probe's JVM, or the library in it, has printed. */
    void onOutput(String line) {
        if (line.startsWith(JVM_WARNING)) {
            warnings.add(line.substring(JVM_WARNING.length()));
        } else if (!line.isBlank() && settingWarnings.stream().noneMatch(line::endsWith)) {
            Text.printLines(err, List.of(line.replace("\t", "    ")));
        }
    }

    /** States the conditions that an application must share for the findings to apply to it. */
    void describe(HostInfo host, CheckReport report) {
        report.ok(
                SUBJECT,
                System.getProperty("java.version") + " in " + System.getProperty("java.home") + ", as the user "
                        + System.getProperty("user.name") + ", with a limit of " + host.descriptorLimit()
                        + " file descriptors");
        if (classPath == null) {
            report.skipped(
                    "class path",
                    "the checks use this command's own jars; to check an application's jars, give --class-path");
        }
        List<String> given = new ArrayList<>(flags);
        given.removeIf(flag -> OTHER_PROPERTY.matcher(flag).lookingAt());
        System.getenv().entrySet().stream()
                .filter(variable -> SETTING.matcher(variable.getKey()).matches())
                .map(Object::toString)
                .sorted()
                .forEach(given::add);
        if (!given.isEmpty()) {
            report.ok(
                    "settings", "these results apply to an application that also runs with " + String.join(" ", given));
        }
        settingWarnings.forEach(warning -> report.warning("settings", warning, "correct the setting, or unset it"));
        Launcher.confDirectory().ifPresent(directory -> checkArchive(directory, report));
    }

    void reportWarnings(CheckReport report) {
        if (warnings.stream().anyMatch(line -> line.contains("--enable-native-access"))) {
            report.warning(
                    SUBJECT,
                    "the JVM warns about restricted methods when an application opens an adapter",
                    "start the application's JVM with " + Launcher.NATIVE_ACCESS);
        } else {
            Text.printLines(
                    err, warnings.stream().map(line -> JVM_WARNING + line).toList());
        }
    }

    /** The other commands read the archive's dat.conf, while an application reads the one in the jar. */
    private static void checkArchive(String directory, CheckReport report) {
        Path file = Path.of(directory, "dat.conf");
        try (InputStream shipped = new BundledConf("dat.conf").open()) {
            if (Files.exists(file) && !Arrays.equals(Files.readAllBytes(file), shipped.readAllBytes())) {
                report.warning(
                        file.toString(),
                        "this file has been edited, but applications read the dat.conf in the jar instead,"
                                + " so the doctor has not checked this file",
                        "set JDAPL_CONF_DIR=" + directory + " for the application and for the doctor");
            }
        } catch (IOException e) {
            report.skipped(file.toString(), "not compared with the shipped file: " + e);
        }
    }

    private static String probeJar() {
        try {
            return Path.of(Probe.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
