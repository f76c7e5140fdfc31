package org.jdapl.tools.doctor;

import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks the directory into which JNR-FFI unpacks its native stub. The directory must allow both writing and executing.
 */
final class JffiCheck {
    private static final String SUBJECT = "JNR-FFI's stub";
    private static final String SETTING = "jffi.extract.dir";

    private JffiCheck() {}

    static void run(HostInfo host, CheckReport report) {
        if (System.getProperty("jffi.boot.library.path") != null
                || host.library("libjffi-1.2.so").isPresent()) {
            report.skipped(SUBJECT, "an installed copy is tried before the one in the jar");
            return;
        }
        String chosen = System.getProperty(SETTING);
        String directory = chosen != null ? chosen : System.getProperty("java.io.tmpdir");
        Optional<String> obstacle = obstacleIn(directory);
        if (obstacle.isEmpty()) {
            report.ok(SUBJECT, "this native library can be unpacked and run in " + directory);
            return;
        }
        String cause = directory + " " + obstacle.get();
        if (chosen != null) {
            report.problem(SUBJECT, cause + ", and " + SETTING + " names that directory", fix());
        } else if (obstacleIn(".").isEmpty()) {
            report.warning(
                    SUBJECT,
                    cause + ", so this native library is unpacked in the working directory instead, which may"
                            + " fail if an application starts in another directory",
                    fix());
        } else {
            report.problem(SUBJECT, cause + ", and the working directory is unusable too", fix());
        }
    }

    private static String fix() {
        String option = "-D" + SETTING + "="
                + Stream.of(System.getenv("XDG_RUNTIME_DIR"), "/var/tmp", "/dev/shm", System.getProperty("user.home"))
                        .filter(directory ->
                                directory != null && obstacleIn(directory).isEmpty())
                        .findFirst()
                        .orElse("DIRECTORY");
        return "give java " + option
                + " (on the application's command line, and in JDAPL_JAVA_OPTS for bin/jdapl); you can"
                + " choose any directory that is writable and not mounted noexec";
    }

    private static Optional<String> obstacleIn(String directory) {
        try {
            Path probe = Files.createTempFile(
                    new File(directory).toPath(),
                    "jdapl-doctor",
                    null,
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            try {
                // An empty file would fit even on a full disk, so the probe has one byte.
                Files.write(probe, new byte[1]);
                return Files.isExecutable(probe) ? Optional.empty() : Optional.of("is mounted noexec");
            } finally {
                Files.delete(probe);
            }
        } catch (NoSuchFileException e) {
            return Optional.of("does not exist");
        } catch (AccessDeniedException e) {
            return Optional.of("is read-only for this user");
        } catch (IOException e) {
            return Optional.of("cannot be written ("
                    + (e instanceof FileSystemException f ? f.getReason() : e.getMessage()) + ")");
        }
    }
}
