package org.jdapl.internal.nio.boot;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.MalformedURLException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the libraries of the self-contained jar, which has each unpacked in a directory of its own. They and the application cannot
 * see each other's classes, so their versions cannot clash. Relocating them would not do, since JNI binds jffi by its names.
 */
final class BundledLibraries extends ClassLoader {
    private static final String DIRECTORY = "META-INF/jdapl-nio/";

    /** What comes from the application's loader: the classes at the jar's root, and its Log4j if it has one. */
    private static final List<String> SHARED =
            List.of("org.jdapl.nio.", "org.jdapl.internal.nio.boot.", "org.apache.logging.log4j.");

    private static final String SHARED_SERVICES = "META-INF/services/org.apache.logging.log4j.";
    private static final ClassLoader APPLICATION = BundledLibraries.class.getClassLoader();
    private static final ProtectionDomain DOMAIN = BundledLibraries.class.getProtectionDomain();

    static {
        registerAsParallelCapable();
    }

    private static @Nullable ClassLoader instance;

    private final URL root;
    private final JarFile jar;

    /** The entries by their names within a library. */
    private final Map<String, List<JarEntry>> entries = new HashMap<>();

    private BundledLibraries(JarURLConnection connection) throws IOException {
        super("jdapl-nio", getPlatformClassLoader());
        root = connection.getURL();
        // A cached jar could be closed by any other user of the cache.
        connection.setUseCaches(false);
        jar = connection.getJarFile();
        for (JarEntry entry : Collections.list(jar.entries())) {
            int library = entry.getName().indexOf('/', DIRECTORY.length());
            if (entry.getName().startsWith(DIRECTORY) && library > 0) {
                entries.computeIfAbsent(entry.getName().substring(library + 1), name -> new ArrayList<>(1))
                        .add(entry);
            }
        }
    }

    /** Returns the loader of the engine. With the plain jar, that is the application's. */
    static synchronized ClassLoader loader() {
        if (instance == null) {
            URL bundled =
                    APPLICATION.getResource(DIRECTORY + "jdapl-nio/org/jdapl/internal/nio/socket/SocketEngine.class");
            try {
                instance = bundled != null && bundled.openConnection() instanceof JarURLConnection connection
                        ? new BundledLibraries(connection)
                        : APPLICATION;
            } catch (IOException e) {
                throw new UncheckedIOException("cannot read " + bundled, e);
            }
        }
        return instance;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        for (String prefix : SHARED) {
            if (name.startsWith(prefix)) {
                return APPLICATION.loadClass(name);
            }
        }
        List<JarEntry> found = entries.get(name.replace('.', '/') + ".class");
        if (found == null) {
            throw new ClassNotFoundException(name);
        }
        try (InputStream in = jar.getInputStream(found.get(0))) {
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length, DOMAIN);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    @Override
    protected @Nullable URL findResource(String name) {
        List<JarEntry> found = entries.get(name);
        return found == null ? null : urlOf(found.get(0));
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        return name.startsWith(SHARED_SERVICES)
                ? APPLICATION.getResources(name)
                : Collections.enumeration(entries.getOrDefault(name, List.of()).stream()
                        .map(this::urlOf)
                        .toList());
    }

    private URL urlOf(JarEntry entry) {
        try {
            return new URL(root, "/" + entry.getName());
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
