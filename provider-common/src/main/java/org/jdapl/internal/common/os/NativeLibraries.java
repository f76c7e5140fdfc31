package org.jdapl.internal.common.os;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;
import jnr.ffi.LibraryLoader;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** Loads native libraries. A failed load is reported with its cause, and can be tried again. */
public final class NativeLibraries {
    private static final String LIBC = "libc.so.6";

    private static volatile @Nullable Libc libc;
    private static volatile Libc.@Nullable Wide wide;
    private static volatile boolean stubLoaded;

    private NativeLibraries() {}

    /** Tells whether this is aarch64. The only other architecture that loads is x86-64. */
    public static boolean isArm() {
        return "aarch64".equals(System.getProperty("os.arch"));
    }

    /**
     * Binds an interface to a library.
     *
     * @param file the library's versioned name, which is there without the development package
     * @param remedy what to tell the user if it is missing
     */
    public static <T> T load(Class<T> binding, String file, String remedy) {
        requireNativeCalls();
        try {
            return LibraryLoader.create(binding).failImmediately().load(file);
        } catch (LinkageError e) {
            throw new DatException(ReturnType.PROVIDER_NOT_FOUND, "cannot load " + file + "; " + remedy, e);
        }
    }

    static Libc libc() {
        Libc loaded = libc;
        if (loaded == null) {
            loaded = loadLibc(Libc.class);
            libc = loaded;
        }
        return loaded;
    }

    public static Libc.Wide wide() {
        Libc.Wide loaded = wide;
        if (loaded == null) {
            loaded = loadLibc(Libc.Wide.class);
            wide = loaded;
        }
        return loaded;
    }

    private static <T> T loadLibc(Class<T> binding) {
        return load(binding, LIBC, "jdapl needs glibc 2.27 or later");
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
        LinkageError failure = stubLoaded ? null : loadStub();
        if (failure != null) {
            throw new DatException(
                    ReturnType.INTERNAL_ERROR,
                    "JNR-FFI cannot unpack and load its native stub in "
                            + System.getProperty("jffi.extract.dir", System.getProperty("java.io.tmpdir"))
                            + "; if that is read-only or noexec, name another directory with -Djffi.extract.dir",
                    failure);
        }
    }

    /**
     * JNR-FFI tries to load its stub once in a JVM's life, and an interrupt fails that attempt. So the attempt runs on
     * a thread that nothing interrupts.
     */
    private static @Nullable LinkageError loadStub() {
        AtomicReference<@Nullable LinkageError> failure = new AtomicReference<>();
        Thread loader = Threads.daemon("native-set-up", () -> {
            try {
                com.kenai.jffi.MemoryIO.getInstance().getDirectBufferAddress(ByteBuffer.allocateDirect(1));
                stubLoaded = true;
            } catch (LinkageError e) {
                failure.set(e);
            }
        });
        loader.start();
        Threads.join(loader);
        return failure.get();
    }
}
