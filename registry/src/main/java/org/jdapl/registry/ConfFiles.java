package org.jdapl.registry;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.text.BundledConf;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.NamedValue;
import org.jdapl.internal.value.TypedPaths;
import org.jspecify.annotations.Nullable;

/**
 * The files that make up a registry, in order of precedence.
 *
 * <p>Commons Configuration's SystemConfiguration, FileHandler and builders are avoided: each starts Commons Logging,
 * and through it Log4j, which is slow and may print.
 *
 * @param namedBy the setting that named the only file, if one did
 * @param unreadable the files that could not be read, where that is no error
 */
record ConfFiles(List<DatConf> files, @Nullable String namedBy, List<Problem> unreadable) {
    private static final List<String> OVERRIDES = List.of("JDAPL_CONF", "DAT_OVERRIDE");
    private static final List<String> DOCUMENTED_OVERRIDES = List.of("jdapl.conf", "DAT_OVERRIDE");
    private static final int MAX_MEBIBYTES = 16;

    /** Finds the files that this process's settings and this machine call for. */
    static ConfFiles find() {
        return find(
                NamedValue.ofProcess(),
                List.of(Path.of("/etc/dat.conf"), Path.of("/etc/rdma/dat.conf"), Path.of("/etc/dat/dat.conf")));
    }

    static ConfFiles find(List<NamedValue> settings, List<Path> systemFiles) {
        List<Problem> unreadable = new ArrayList<>();
        // The documented names come first, so that another spelling never changes which file they select.
        List<NamedValue> overrides = settings.stream()
                .filter(each -> OVERRIDES.contains(each.setting()) && (isDocumented(each) || !each.isBlank()))
                .sorted(Comparator.comparing(each -> !isDocumented(each)))
                .toList();
        for (NamedValue override : overrides) {
            try {
                return new ConfFiles(only(pathIn(override), override.name()).files(), override.name(), unreadable);
            } catch (DatException e) {
                if (isDocumented(override) || e.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                    throw e;
                }
                unreadable.add(new FileProblem(override.value(), 0, 0, "ignored: " + e.getMessage()));
            }
        }
        List<DatConf> files = new ArrayList<>();
        for (Path file : systemFiles) {
            if (Files.exists(file)) {
                try {
                    files.add(read(file));
                } catch (IOException e) {
                    // The shipped entries must not stand in for the site's during a shortage.
                    if (isShortage(e)) {
                        throw failure("cannot read " + file + ": " + reason(file, e), e);
                    }
                    unreadable.add(new FileProblem(file.toString(), 0, 0, "cannot be read: " + reason(file, e)));
                }
                break;
            }
        }
        BundledConf shipped = new BundledConf("dat.conf");
        files.add(read(shipped));
        shipped.fault().ifPresent(fault -> unreadable.add(new FileProblem("dat.conf", 0, 0, "ignored: " + fault)));
        return new ConfFiles(files, null, unreadable);
    }

    static ConfFiles only(Path file, @Nullable String namedBy) {
        try {
            return new ConfFiles(List.of(read(file)), namedBy, List.of());
        } catch (IOException e) {
            String origin = namedBy == null ? "" : ", which " + namedBy + " names";
            throw failure(
                    "cannot read the registry file " + file.toAbsolutePath() + origin + ": " + reason(file, e), e);
        }
    }

    private static boolean isDocumented(NamedValue override) {
        return override.isDocumented() && DOCUMENTED_OVERRIDES.contains(override.name());
    }

    private static Path pathIn(NamedValue override) {
        if (override.isBlank()) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    override.name() + " is set but empty; set it to the path of a dat.conf, or unset it");
        }
        try {
            return TypedPaths.parse(override.value());
        } catch (BadValueException e) {
            throw new DatException(ReturnType.PROVIDER_NOT_FOUND, e.about(override.name()), e);
        }
    }

    private static DatException failure(String message, IOException cause) {
        return new DatException(
                isShortage(cause) ? ReturnType.INSUFFICIENT_RESOURCES : ReturnType.PROVIDER_NOT_FOUND, message, cause);
    }

    /** The JDK reports EMFILE, ENFILE and ENOMEM only in an exception's message. */
    private static boolean isShortage(IOException e) {
        String message = String.valueOf(e.getMessage());
        return message.contains("Too many open files") || message.contains("Cannot allocate memory");
    }

    private static DatConf read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(MAX_MEBIBYTES << 20);
            if (in.read() >= 0) {
                throw new IOException("it is larger than " + MAX_MEBIBYTES + " MiB, which is the limit for a dat.conf");
            }
            return new DatConf(file.toString(), content);
        }
    }

    private static DatConf read(BundledConf file) {
        try (InputStream in = file.open()) {
            return new DatConf(file.toString(), in.readNBytes(MAX_MEBIBYTES << 20));
        } catch (IOException e) {
            throw failure("cannot read the shipped dat.conf: " + e.getMessage(), e);
        }
    }

    private static String reason(Path file, IOException e) {
        if (e instanceof NoSuchFileException) {
            return "it does not exist";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        return Files.isDirectory(file) ? "it is a directory" : String.valueOf(e.getMessage());
    }
}
