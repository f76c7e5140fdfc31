package org.jdapl.tools.doctor;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.proxy.client.ProxyStatus;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a command that opens many entries from waiting for a stopped proxy at each of them. Once the proxy has been
 * found silent, and until this object is closed, opens give up on it quickly.
 */
public final class ProxyWatch implements AutoCloseable {
    /** How long the commands wait for a proxy's status, which takes a running proxy milliseconds. */
    public static final Duration TIMEOUT = Duration.ofSeconds(5);

    private static final String PROPERTY = Setting.JDAPL_PROXY_TIMEOUT_MS.property();
    private static final String SHORT_MILLIS = "200";

    private final @Nullable String original = System.getProperty(PROPERTY);
    private boolean shortened;

    /** Tells whether a failure of {@link #ask} means that a proxy is there, but did not answer. */
    public static boolean isSilence(DatException failure) {
        return failure.type() == ReturnType.TIMEOUT_EXPIRED || failure.type() == ReturnType.ABORT;
    }

    /** Queries the proxy that an open would use, and throws if there is none or it does not answer. */
    public ProxyStatus ask() {
        try {
            return ProxyStatus.ask(Optional.empty(), TIMEOUT);
        } catch (DatException e) {
            if (isSilence(e)) {
                shortened = true;
                System.setProperty(PROPERTY, SHORT_MILLIS);
            }
            throw e;
        }
    }

    @Override
    public void close() {
        if (shortened && original != null) {
            System.setProperty(PROPERTY, original);
        } else if (shortened) {
            System.clearProperty(PROPERTY);
        }
    }
}
