package org.jdapl.internal.jvm;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/**
 * Helps with the steps that a JVM takes only once. It never tries again to open a jar, to initialise a class or to load
 * JNR-FFI's stub, so a shortage during one of those steps would last for the life of the class loader.
 */
public final class FirstUse {
    private static final int DESCRIPTORS = 8;
    private static final int MAX_CAUSES = 20;

    private FirstUse() {}

    /**
     * Throws {@code INSUFFICIENT_RESOURCES} unless a few descriptors are free.
     *
     * @param action completes "cannot ..."
     */
    public static void requireDescriptors(String action) {
        File probe = new File("/dev/null");
        try {
            open(probe, DESCRIPTORS);
        } catch (IOException e) {
            if (probe.canRead()) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES,
                        "cannot " + action + ", which needs " + DESCRIPTORS + " free file descriptors: "
                                + e.getMessage() + "; raise the limit with ulimit -n",
                        e);
            }
        }
    }

    /** Describes a failure to load something with its first cause, which is the one that names what is missing. */
    public static String describe(Throwable failure) {
        Throwable root = rootCause(failure);
        return root.equals(failure) ? failure.toString() : failure + " (" + root + ")";
    }

    public static Throwable rootCause(Throwable failure) {
        Throwable root = failure;
        for (int i = 0; i < MAX_CAUSES && root.getCause() != null; i++) {
            root = root.getCause();
        }
        return root;
    }

    private static void open(File file, int times) throws IOException {
        if (times > 0) {
            try (FileInputStream unused = new FileInputStream(file)) {
                open(file, times - 1);
            }
        }
    }
}
