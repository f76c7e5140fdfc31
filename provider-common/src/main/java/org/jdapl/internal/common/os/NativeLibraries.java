package org.jdapl.internal.common.os;

import java.io.File;
import jnr.ffi.LibraryLoader;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.jvm.FirstUse;
import org.jspecify.annotations.Nullable;

/** Loads native libraries. A failed load is reported with its cause, and can be tried again. */
public final class NativeLibraries {

    private static volatile @Nullable Libc libc;

    private NativeLibraries() {}

    /** Tells whether this is aarch64. The only other architecture that loads is x86-64. */
    public static boolean isArm() {
        return "aarch64".equals(System.getProperty("os.arch"));
    }

    /**
     * Binds an interface to a library. No method may have six integer arguments, because JNR-FFI's stubs for x86-64 pass
     * garbage as the sixth.
     *
     * @param file the library's versioned name, which is there without the development package
     * @param remedy what to tell the user if it is missing
     */
    public static <T> T load(Class<T> binding, String file, String remedy) {
        try {
            return bind(binding, file);
        } catch (LinkageError e) {
            String error = loaderError(e);
            DatException failure = Errno.failure(e, "load " + file, ReturnType.PROVIDER_NOT_FOUND);
            if (failure.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                throw failure;
            }

            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    "cannot load " + file
                            + (isMissing(file, error) ? "; " + remedy + " (" + error + ")" : ": " + error),
                    e);
        }
    }

    static Libc libc() {
        Libc loaded = libc;
        if (loaded == null) {
            loaded = loadLibc();
            libc = loaded;
        }
        return loaded;
    }

    private static Libc loadLibc() {
        requireNativeCalls();
        try {
            return new JffiLibc();

        } catch (LinkageError e) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND, "cannot load glibc's " + Libc.FILE + ": " + loaderError(e), e);
        }
    }

    private static <T> T bind(Class<T> binding, String file) {
        requireNativeCalls();
        return LibraryLoader.create(binding).failImmediately().load(file);
    }

    /** The loader's error starts with the file that it is about, which may be one that the library needs. */
    private static boolean isMissing(String file, String error) {
        File subject = new File(error.split(": ", 2)[0]);
        return subject.getName().startsWith(file)
                && (subject.isAbsolute()
                        ? !subject.isFile()
                        : error.endsWith(Libc.get().strerror(Errno.ENOENT)));
    }

    /** JNR-FFI adds its search paths in further lines. */
    private static String loaderError(Throwable failure) {
        return failure instanceof UnsatisfiedLinkError && failure.getCause() == null
                ? String.valueOf(failure.getMessage()).lines().findFirst().orElse("")
                : FirstUse.describe(failure);
    }

    /** Throws, with the cause and its fix, unless native calls work here. */
    public static void requireNativeCalls() {
        String system = System.getProperty("os.name");
        String architecture = System.getProperty("os.arch");
        if (!"Linux".equals(system) || !(isArm() || "amd64".equals(architecture))) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "jdapl runs on Linux on x86-64 or aarch64, not on " + system + " on " + architecture);
        }
        requireModule("java.logging", "JNR-FFI needs");
        if (Runtime.version().feature() < 22) {
            requireModule("jdk.unsupported", "jdapl needs for native memory before Java 22");
        }
        JffiStub.require();
    }

    private static void requireModule(String name, String need) {
        if (ModuleLayer.boot().findModule(name).isEmpty()) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "this Java runtime lacks the module " + name + ", which " + need + "; add it with --add-modules");
        }
    }
}
