package org.jdapl.internal.text;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of {@code conf/}. It is read from the directory that {@code JDAPL_CONF_DIR} names, or else from the jdapl-conf
 * jar.
 */
public final class BundledConf {
    private static final String HOME = "org/jdapl/conf/";

    private final String name;
    private final @Nullable File file;

    public BundledConf(String name) {
        this.name = name;
        String directory = System.getProperty("jdapl.conf.dir", System.getenv("JDAPL_CONF_DIR"));
        File candidate = directory == null || directory.isBlank() ? null : new File(directory, name);
        // The directory need not have every file, but a directory that does not exist is an error.
        file = candidate != null && (candidate.exists() || !new File(directory).isDirectory()) ? candidate : null;
    }

    public InputStream open() throws IOException {
        if (file != null) {
            return new FileInputStream(file);
        }
        // On the module path a class sees only its own jar's resources, but its class loader sees those of all jars.
        InputStream in = BundledConf.class.getClassLoader().getResourceAsStream(HOME + name);
        if (in == null) {
            throw new IOException("the jdapl-conf jar is not on the class path");
        }
        return in;
    }

    @Override
    public String toString() {
        return file == null ? "classpath:" + HOME + name : file.toString();
    }
}
