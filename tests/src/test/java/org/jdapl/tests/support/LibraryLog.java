package org.jdapl.tests.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;

/** Collects the warnings and errors that this JVM logs until it is closed. */
public final class LibraryLog extends AbstractAppender implements AutoCloseable {
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final Logger root = (Logger) LogManager.getRootLogger();
    private final Level before = root.getLevel();

    public LibraryLog() {
        super("test", null, null, false, Property.EMPTY_ARRAY);
        start();
        root.addAppender(this);
        Configurator.setRootLevel(Level.WARN);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    @Override
    public void append(LogEvent event) {
        warnings.add(event.getMessage().getFormattedMessage());
    }

    @Override
    public void close() {
        root.removeAppender(this);
        Configurator.setRootLevel(before);
    }
}
