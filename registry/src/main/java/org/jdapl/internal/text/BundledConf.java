package org.jdapl.internal.text;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.Optional;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.NamedValue;
import org.jdapl.internal.value.TypedPaths;
import org.jspecify.annotations.Nullable;

/**
 * A file of {@code conf/}. It is read from the directory that {@code JDAPL_CONF_DIR} names, or else from the jdapl-conf
 * jar.
 */
public final class BundledConf {
    private static final String HOME = "org/jdapl/conf/";

    private final String name;
    private @Nullable File file;
    private @Nullable String fault;
    private boolean isFatal;

    public BundledConf(String name) {
        this.name = name;
        NamedValue.ofProcess().stream()
                .filter(each -> each.setting().equals("JDAPL_CONF_DIR") && (each.isDocumented() || !each.isBlank()))
                .findFirst()
                .filter(directory -> !directory.isBlank())
                .ifPresent(this::lookIn);
    }

    /** Returns why the directory that a setting names was not used. */
    public Optional<String> fault() {
        return Optional.ofNullable(fault);
    }

    public InputStream open() throws IOException {
        if (isFatal) {
            throw new IOException(fault);
        }
        if (file != null) {
            return new FileInputStream(file);
        }
        // On the module path a class sees only its own jar's resources, but its class loader sees those of all jars.
        URL resource = BundledConf.class.getClassLoader().getResource(HOME + name);
        if (resource == null) {
            throw new IOException("the class loader does not find " + HOME + name + ", which is in the jdapl-conf jar");
        }
        // Unlike getResourceAsStream, this reports why a read fails. The JDK's cache would keep the jar open for good.
        URLConnection connection = resource.openConnection();
        connection.setUseCaches(false);
        return connection.getInputStream();
    }

    /** The directory need not have every file, but a directory that does not exist is an error. */
    private void lookIn(NamedValue setting) {
        try {
            File directory = TypedPaths.parse(setting.value()).toFile();
            File candidate = new File(directory, name);
            if (!directory.isDirectory() || !directory.canExecute()) {
                throw new BadValueException(setting.value(), "a directory that exists and that this user can enter");
            }
            file = candidate.exists() ? candidate : null;
        } catch (BadValueException e) {
            fault = e.about(setting.name());
            isFatal = setting.isDocumented();
        }
    }

    @Override
    public String toString() {
        return file == null ? "classpath:" + HOME + name : file.toString();
    }
}
