package org.jdapl.registry;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.configuration2.CompositeConfiguration;
import org.apache.commons.configuration2.Configuration;
import org.apache.commons.configuration2.EnvironmentConfiguration;
import org.apache.commons.configuration2.MapConfiguration;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.text.BundledConf;
import org.jspecify.annotations.Nullable;

/**
 * The files that make up a registry, in order of precedence.
 *
 * <p>Commons Configuration's SystemConfiguration, FileHandler and builders are avoided: each starts Commons Logging,
 * and through it Log4j, which is slow and may print.
 *
 * @param namedBy the setting that named the only file, if one did
 * @param unreadable the system's file, if it exists and could not be read
 */
record ConfFiles(List<DatConf> files, @Nullable String namedBy, List<Problem> unreadable) {
    private static final List<String> OVERRIDES = List.of("jdapl.conf", "DAT_OVERRIDE");
    private static final int MAX_MEBIBYTES = 16;

    /** Finds the files that this process's settings and this machine call for. */
    static ConfFiles find() {
        Configuration settings = new CompositeConfiguration(
                List.of(new MapConfiguration(System.getProperties()), new EnvironmentConfiguration()));
        return find(
                settings,
                List.of(Path.of("/etc/dat.conf"), Path.of("/etc/rdma/dat.conf"), Path.of("/etc/dat/dat.conf")));
    }

    static ConfFiles find(Configuration settings, List<Path> systemFiles) {
        for (String setting : OVERRIDES) {
            // Not getString, which would expand ${...} in a file's name.
            Object value = settings.getProperty(setting);
            if (value != null) {
                return only(pathIn(setting, value.toString()), setting);
            }
        }
        List<DatConf> files = new ArrayList<>();
        List<Problem> unreadable = new ArrayList<>();
        for (Path file : systemFiles) {
            if (Files.exists(file)) {
                try {
                    files.add(read(file));
                } catch (IOException e) {
                    unreadable.add(new FileProblem(file.toString(), 0, 0, "cannot be read: " + reason(file, e)));
                }
                break;
            }
        }
        files.add(shipped());
        return new ConfFiles(files, null, unreadable);
    }

    static ConfFiles only(Path file, @Nullable String namedBy) {
        try {
            return new ConfFiles(List.of(read(file)), namedBy, List.of());
        } catch (IOException e) {
            String origin = namedBy == null ? "" : ", which " + namedBy + " names";
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    "cannot read the registry file " + file + origin + ": " + reason(file, e),
                    e);
        }
    }

    private static Path pathIn(String setting, String value) {
        if (value.isEmpty()) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND, setting + " is set but empty; name a dat.conf with it, or unset it");
        }
        try {
            return Path.of(value);
        } catch (InvalidPathException e) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    setting + " is not a file name that this locale can express (try LC_ALL=C.UTF-8): "
                            + e.getMessage(),
                    e);
        }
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

    private static DatConf shipped() {
        BundledConf file = new BundledConf("dat.conf");
        try (InputStream in = file.open()) {
            return new DatConf(file.toString(), in.readNBytes(MAX_MEBIBYTES << 20));
        } catch (IOException e) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND, "cannot read the shipped " + file + ": " + e.getMessage(), e);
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
