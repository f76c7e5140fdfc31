package org.jdapl.internal.channel.wait;

import java.util.Arrays;

/** The actions that run at each signal of something that selectors wait for. They run on any thread, and must not block. */
public final class Watchers {
    private static final Runnable[] NONE = {};

    private volatile Runnable[] all = NONE;

    public synchronized void add(Runnable watcher) {
        Runnable[] more = Arrays.copyOf(all, all.length + 1);
        more[all.length] = watcher;
        all = more;
    }

    public synchronized void remove(Runnable watcher) {
        all = all.length == 1 && all[0].equals(watcher)
                ? NONE
                : Arrays.stream(all).filter(each -> !each.equals(watcher)).toArray(Runnable[]::new);
    }

    public boolean areSeveral() {
        return all.length > 1;
    }

    public void signal() {
        for (Runnable watcher : all) {
            watcher.run();
        }
    }
}
