package org.jdapl.frameworks.netty.suite;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.netty.channel.nio.NioIoHandler;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Collects what Netty's selector loop logs. It recovers from a selector that misbehaves, and says so only there. */
final class SelectorLog extends AppenderBase<ILoggingEvent> {
    static final SelectorLog INSTANCE = new SelectorLog();

    private final List<String> messages = new ArrayList<>();

    private SelectorLog() {}

    void attach() {
        Logger logger = (Logger) LoggerFactory.getLogger(NioIoHandler.class);
        logger.setLevel(Level.INFO);
        logger.addAppender(this);
        start();
    }

    @Override
    protected synchronized void append(ILoggingEvent event) {
        messages.add(event.getFormattedMessage());
    }

    /** Returns and forgets the messages so far. */
    synchronized List<String> take() {
        List<String> taken = List.copyOf(messages);
        messages.clear();
        return taken;
    }
}
