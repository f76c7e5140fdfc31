package org.jdapl.tests.support;

import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.impl.DefaultLogEventFactory;
import org.apache.logging.log4j.core.impl.LogEventFactory;
import org.apache.logging.log4j.message.Message;

/**
 * Passes each throwable that the library logs to the {@link AssertionLog}. The resource
 * {@code log4j2.component.properties} installs this factory. Unlike an appender, it needs no change to a program's
 * logging configuration, and does not make Log4j start, which takes an emulated machine many seconds.
 */
public final class AssertionEventFactory implements LogEventFactory {
    @Override
    public LogEvent createEvent(
            String logger,
            Marker marker,
            String loggerClass,
            Level level,
            Message message,
            List<Property> properties,
            Throwable failure) {
        AssertionLog.record(failure, message.getFormattedMessage());
        return DefaultLogEventFactory.getInstance()
                .createEvent(logger, marker, loggerClass, level, message, properties, failure);
    }
}
