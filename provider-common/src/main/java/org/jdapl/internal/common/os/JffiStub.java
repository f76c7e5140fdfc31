package org.jdapl.internal.common.os;

import com.kenai.jffi.Platform;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.jvm.FirstUse;
import org.jspecify.annotations.Nullable;

/**
 * Loads the native stub of jffi, through which JNR-FFI makes all calls, and explains a failure. jffi unpacks the stub
 * from a jar into a temporary file, and tries that only once.
 */
final class JffiStub {
    private static final String FILE = "libjffi-1.2.so";

    /** A little more than the stub has on either architecture. */
    private static final int BYTES = 200_000;

    private static volatile boolean loaded;

    /** Later attempts fail without the cause. */
    private static final AtomicReference<@Nullable Throwable> FAILURE = new AtomicReference<>();

    private JffiStub() {}

    static void require() {
        if (loaded) {
            return;
        }
        if (FAILURE.get() == null) {
            FirstUse.requireDescriptors("load JNR-FFI's native stub");
            requireSpace();
            // An interrupt would fail the one attempt, so it runs on a thread that nothing interrupts.
            Thread loader = Threads.detached("native-set-up", JffiStub::load);
            loader.start();
            Threads.join(loader);
        }
        Throwable failure = FAILURE.get();
        if (failure != null) {
            throw new DatException(
                    ReturnType.INTERNAL_ERROR,
                    "JNR-FFI cannot load its native stub: " + summary(failure) + advice(failure),
                    failure);
        }
    }

    private static void load() {
        try {
            com.kenai.jffi.MemoryIO.getInstance();
            com.kenai.jffi.LastError.getInstance().get();
            loaded = true;
        } catch (RuntimeException | Error e) {
            FAILURE.compareAndSet(null, e);
        }
    }

    private static void requireSpace() {
        List<File> writable = directories().filter(File::canWrite).toList();
        if (writable.isEmpty() || writable.stream().anyMatch(each -> each.getUsableSpace() >= BYTES) || isInstalled()) {
            return;
        }
        // The free space leaves out the blocks that are reserved for root, so only a write can tell.
        List<String> problems =
                writable.stream().flatMap(each -> problemOf(each).stream()).toList();
        if (problems.size() == writable.size()) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "there is no room to unpack JNR-FFI's native stub: " + String.join(", and ", problems)
                            + "; free some space, or name another directory with -Djffi.extract.dir");
        }
    }

    /** Tells whether jffi may find its stub without unpacking it. */
    private static boolean isInstalled() {
        return System.getProperty("jffi.boot.library.path") != null
                || System.getProperty("jffi.extract.name") != null
                || Stream.of(System.getProperty("java.library.path", "").split(":", -1))
                        .anyMatch(directory -> new File(directory, FILE).isFile());
    }

    /** Returns the directories that jffi tries. */
    private static Stream<File> directories() {
        String chosen = System.getProperty("jffi.extract.dir");
        return chosen != null
                ? Stream.of(new File(chosen))
                : Stream.of("java.io.tmpdir", "user.dir")
                        .map(System::getProperty)
                        .distinct()
                        .map(File::new);
    }

    /** jffi puts whole stack traces into its messages, with advice that it has not checked. */
    private static String summary(Throwable failure) {
        Throwable root = FirstUse.rootCause(failure);
        List<String> lines = root.toString()
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("\t"))
                .toList();
        return lines.get(lines.size() - 1).replaceFirst("^Caused by: ", "");
    }

    private static String advice(Throwable failure) {
        if (FirstUse.rootCause(failure) instanceof ClassNotFoundException) {
            return "; the class path needs all the jars of com.github.jnr:jnr-ffi and its dependencies";
        }
        // jffi keeps only the text of this cause.
        if (FirstUse.rootCause(failure).toString().contains(IllegalCallerException.class.getName())) {
            return "; allow native access with --enable-native-access=ALL-UNNAMED, or on the module path with"
                    + " --enable-native-access=jffi,org.jdapl.provider";
        }
        String resource = "jni/" + (NativeLibraries.isArm() ? "aarch64" : "x86_64") + "-Linux/" + FILE;
        ClassLoader loader = Platform.class.getClassLoader();
        if (loader != null && loader.getResource(resource) == null) {
            return "; the class path lacks jffi's native jar (com.github.jnr:jffi with the classifier native)";
        }
        List<Optional<String>> problems = directories().map(JffiStub::problemOf).toList();
        return problems.stream().allMatch(Optional::isPresent)
                ? problems.stream()
                        .flatMap(Optional::stream)
                        .collect(Collectors.joining(", and ", "; ", "; name another directory with -Djffi.extract.dir"))
                : "";
    }

    /** Does in a directory what jffi does there, and says what went wrong. */
    private static Optional<String> problemOf(File directory) {
        try {
            File probe = File.createTempFile("jdapl", ".so", directory);
            try (OutputStream out = new FileOutputStream(probe)) {
                out.write(new byte[BYTES]);
                return probe.setExecutable(true) && !probe.canExecute()
                        ? Optional.of(directory + " is mounted noexec")
                        : Optional.empty();
            } finally {
                probe.delete();
            }
        } catch (IOException e) {
            return Optional.of(directory + " cannot be written (" + e.getMessage() + ")");
        }
    }
}
