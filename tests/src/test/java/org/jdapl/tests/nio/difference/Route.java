package org.jdapl.tests.nio.difference;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.channels.spi.SelectorProvider;
import java.util.HashMap;
import java.util.Map;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jdapl.nio.JdaplSelectorProvider;
import org.jdapl.nio.JdaplServerSocketFactory;
import org.jdapl.nio.JdaplSocketFactory;
import org.jdapl.nio.NioMXBean;

/** A provider, and the way that its connections take. A provider is never closed, so all cases share these. */
public enum Route {
    /** The reference. */
    JDK,
    /** Has no adapter, so that nothing moves. */
    UNMOVED,
    /** Moves each connection before its first byte. */
    MOVED,
    /** The same, with the smallest ring. */
    SMALL_RING,
    /** Offers to move after the first byte, with the smallest ring. */
    EAGER;

    private static final Map<Route, JdaplSelectorProvider> PROVIDERS = new HashMap<>();

    SelectorProvider provider() {
        if (this != JDK) {
            return ours();
        }
        SelectorProvider reference = SelectorProvider.provider();
        assertEquals(reference.getClass().getModule(), Object.class.getModule(), "the default provider's module");
        return reference;
    }

    boolean moves() {
        return this != JDK && this != UNMOVED;
    }

    /** Tells whether connections take no writes until they have moved. */
    boolean holds() {
        return this == MOVED || this == SMALL_RING;
    }

    NioMXBean counters() {
        return ours().counters();
    }

    SocketFactory socketFactory() {
        return this == JDK ? SocketFactory.getDefault() : new JdaplSocketFactory(ours());
    }

    ServerSocketFactory serverSocketFactory() {
        return this == JDK ? ServerSocketFactory.getDefault() : new JdaplServerSocketFactory(ours());
    }

    private JdaplSelectorProvider ours() {
        synchronized (PROVIDERS) {
            return PROVIDERS.computeIfAbsent(this, Route::create);
        }
    }

    private JdaplSelectorProvider create() {
        Map<String, String> before = new HashMap<>();
        settings().forEach((name, value) -> before.put(name, set(name, value)));
        try {
            return new JdaplSelectorProvider();
        } finally {
            before.forEach(Route::set);
        }
    }

    /** A null value hides what the command line says. */
    private Map<String, String> settings() {
        Map<String, String> settings = new HashMap<>();
        if (this == UNMOVED) {
            settings.put("jdapl.nio.local.entry", "none");
            settings.put("jdapl.nio.entry", null);
            settings.put("jdapl.nio.subnets", null);
        }
        if (holds()) {
            settings.put("jdapl.nio.hold.ms", Long.toString(TIMEOUT.toMillis()));
        }
        if (this == EAGER) {
            settings.put("jdapl.nio.threshold", "1");
        }
        if (this == SMALL_RING || this == EAGER) {
            settings.put("jdapl.nio.ring.size", "4K");
        }
        return settings;
    }

    @CanIgnoreReturnValue
    private static String set(String name, String value) {
        return value == null ? System.clearProperty(name) : System.setProperty(name, value);
    }
}
