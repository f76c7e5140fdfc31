package org.jdapl.internal.nio.stream;

import java.util.Arrays;

/** The actions that run when a stream has news which its socket does not show. They run on any thread, and must not block. */
final class Watchers {
    private static final Runnable[] NONE = {};

    private volatile Runnable[] all = NONE;

    synchronized void add(Runnable watcher) {
        Runnable[] more = Arrays.copyOf(all, all.length + 1);
        more[all.length] = watcher;
        all = more;
    }

    synchronized void remove(Runnable watcher) {
        all = all.length == 1 && all[0].equals(watcher)
                ? NONE
                : Arrays.stream(all).filter(each -> !each.equals(watcher)).toArray(Runnable[]::new);
    }

    boolean areSeveral() {
        return all.length > 1;
    }

    void signal() {
        for (Runnable watcher : all) {
            watcher.run();
        }
    }
}
