package org.jdapl.internal.jvm;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Proxy;
import java.lang.runtime.ObjectMethods;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets the collector unload this library, where an application server has given it a class loader of its own. */
public final class Unloading {
    /** The application class loader and its parents are never unloaded. */
    public static final boolean IS_POSSIBLE = !isBuiltIn(Unloading.class.getClassLoader());

    private Unloading() {}

    /**
     * Makes the JDK forget this library's records. Its static method handles remember the last class for which it
     * linked {@code equals}, {@code hashCode} or {@code toString}, so this links those methods for another class.
     */
    public static void evictRecords() {
        if (!IS_POSSIBLE) {
            return;
        }
        try {
            // Java 17 has one strong entry. Later releases add a soft one, which only a class of a custom loader takes.
            Class<?> other = Runtime.version().feature() == 17 ? String.class : classOfEmptyLoader();
            for (String method : List.of("equals", "hashCode", "toString")) {
                ObjectMethods.bootstrap(
                        MethodHandles.lookup(), method, MethodHandle.class, other, "a", MethodHandles.identity(other));
            }
        } catch (Throwable e) {
            // The entry then lasts until the next record is linked, which is no reason for a close to fail.
        }
    }

    private static Class<?> classOfEmptyLoader() {
        return Proxy.newProxyInstance(
                        new URLClassLoader(new URL[0], null), new Class<?>[0], (proxy, method, arguments) -> proxy)
                .getClass();
    }

    private static boolean isBuiltIn(@Nullable ClassLoader own) {
        return own == null
                || Stream.iterate(ClassLoader.getSystemClassLoader(), loader -> loader != null, ClassLoader::getParent)
                        .anyMatch(loader -> loader == own);
    }
}
