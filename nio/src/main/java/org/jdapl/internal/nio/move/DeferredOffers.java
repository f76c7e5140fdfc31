package org.jdapl.internal.nio.move;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.internal.channel.wait.TaskThread;

/** The clients that offer only if they stay open for a while. They share one timer, since most will have closed by then. */
final class DeferredOffers {
    private final TaskThread tasks;

    @GuardedBy("this")
    private List<ClientEnd> waiting = new ArrayList<>();

    DeferredOffers(TaskThread tasks) {
        this.tasks = tasks;
    }

    synchronized void add(ClientEnd client) {
        if (waiting.isEmpty()) {
            tasks.runLater(ClientEnd.LONG_LIFE_NANOS, this::reconsider);
        }
        waiting.add(client);
    }

    private void reconsider() {
        List<ClientEnd> due;
        synchronized (this) {
            due = waiting;
            waiting = new ArrayList<>();
        }
        due.stream().filter(client -> !client.isClosed()).forEach(ClientEnd::consider);
    }
}
