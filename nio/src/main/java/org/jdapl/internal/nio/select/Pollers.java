package org.jdapl.internal.nio.select;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Makes the pollers of one provider, and lends some to blocking channels. Each has two descriptors. */
public final class Pollers {
    private static final int MAX_LENT = 256;
    private static final int MAX_SPARE = 4;

    private final SelectorProvider jdk;
    private final long spinNanos;

    @GuardedBy("this")
    private final Deque<Poller> spare = new ArrayDeque<>();

    @GuardedBy("this")
    private int lent;

    @GuardedBy("this")
    private @Nullable SharedPoller shared;

    public Pollers(SelectorProvider jdk, long spinNanos) {
        this.jdk = jdk;
        this.spinNanos = spinNanos;
    }

    Selector jdkSelector() throws IOException {
        return jdk.openSelector();
    }

    Poller open() throws IOException {
        return new Poller(jdk.openSelector(), spinNanos);
    }

    /** Returns null if too many are lent. */
    synchronized @Nullable Poller borrow() throws IOException {
        if (lent == MAX_LENT) {
            return null;
        }
        Poller poller = spare.isEmpty() ? open() : spare.pop();
        lent++;
        return poller;
    }

    /** Takes back a poller that has no interest any more. */
    synchronized void giveBack(Poller poller) throws IOException {
        lent--;
        if (spare.size() < MAX_SPARE) {
            poller.finishRemovals();
            spare.push(poller);
        } else {
            poller.close();
        }
    }

    synchronized SharedPoller shared() throws IOException {
        if (shared == null) {
            shared = SharedPoller.start(open());
        }
        return shared;
    }
}
