package org.jdapl.internal.nio.select;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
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
    private final Map<Boolean, SharedPoller> shared = new HashMap<>();

    public Pollers(SelectorProvider jdk, long spinNanos) {
        this.jdk = jdk;
        this.spinNanos = spinNanos;
    }

    Selector jdkSelector() throws IOException {
        return jdk.openSelector();
    }

    Poller open(BooleanSupplier hasCancelledKeys) throws IOException {
        return new Poller(jdk.openSelector(), spinNanos, hasCancelledKeys);
    }

    /** Returns null if too many are lent, or descriptors are short. */
    synchronized @Nullable Poller borrow() {
        if (lent == MAX_LENT) {
            return null;
        }
        try {
            Poller poller = spare.isEmpty() ? open(() -> false) : spare.pop();
            lent++;
            return poller;
        } catch (IOException shortage) {
            return null;
        }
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

    /** Each direction has its own, because a channel has only one key in a selector. Returns null at a shortage. */
    synchronized @Nullable SharedPoller shared(boolean forWriting) {
        SharedPoller poller = shared.get(forWriting);
        if (poller == null) {
            try {
                poller = SharedPoller.start(open(() -> false));
            } catch (IOException shortage) {
                return null;
            }
            shared.put(forWriting, poller);
        }
        return poller;
    }
}
