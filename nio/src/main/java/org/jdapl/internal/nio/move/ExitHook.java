package org.jdapl.internal.nio.move;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/** At exit, does for the moved connections what the kernel does for TCP's, and prints the summary if the user has asked for it. */
final class ExitHook {
    private final List<ConnectionTable> tables = new CopyOnWriteArrayList<>();
    private final @Nullable MoveCounters summarised;
    private volatile boolean exiting;

    ExitHook(@Nullable MoveCounters summarised) {
        this.summarised = summarised;
    }

    void install() {
        try {
            Runtime.getRuntime().addShutdownHook(Threads.detached("nio-exit", this::run));
        } catch (IllegalStateException alreadyExiting) {
            exiting = true;
        }
    }

    void add(ConnectionTable table) {
        tables.add(table);
        if (exiting) {
            table.announceExit();
        }
    }

    private void run() {
        exiting = true;
        tables.forEach(ConnectionTable::announceExit);
        if (summarised != null) {
            System.err.println("jdapl-nio: " + summarised);
        }
    }
}
