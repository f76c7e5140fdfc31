package org.jdapl.internal.text;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A file of {@code conf/}: in the jdapl-conf jar, or in the directory that {@code JDAPL_CONF_DIR} names. */
public final class BundledConf {
    private static final String HOME = "org/jdapl/conf/";

    private final String name;
    private final @Nullable File file;

    public BundledConf(String name) {
        this.name = name;
        String directory = System.getProperty("jdapl.conf.dir", System.getenv("JDAPL_CONF_DIR"));
        File candidate = directory == null || directory.isBlank() ? null : new File(directory, name);
        // A directory may hold only some of the files, but one that is missing is an error.
        file = candidate != null && (candidate.exists() || !new File(directory).isDirectory()) ? candidate : null;
    }

    public InputStream open() throws IOException {
        if (file != null) {
            return new FileInputStream(file);
        }
        // On the module path a class sees only its own jar's resources, and its loader sees all.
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
