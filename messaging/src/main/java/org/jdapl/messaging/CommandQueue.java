package org.jdapl.messaging;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The calls that wait for a messenger's lock, in their order. Any thread may add one. */
final class CommandQueue {
    private static final int COMMANDS_PER_CYCLE = 256;

    private final Queue<LoopCommand> commands = new ConcurrentLinkedQueue<>();

    /** How many queued commands have to run before the next datagram is handled. */
    private final AtomicInteger urgent = new AtomicInteger();

    /** Once this is set, commands are aborted instead of run. */
    private volatile @Nullable MessagingException closed;

    void add(LoopCommand command) {
        commands.add(command);
    }

    /** Returns a command that, once it is queued, runs before the next datagram is handled. */
    LoopCommand urgently(Runnable action) {
        urgent.incrementAndGet();
        return () -> {
            urgent.decrementAndGet();
            action.run();
        };
    }

    boolean isEmpty() {
        return commands.isEmpty();
    }

    void close(MessagingException cause) {
        closed = cause;
    }

    /** Returns null while the messenger is open. */
    @Nullable
    MessagingException closeCause() {
        return closed;
    }

    /** Runs a limited number of commands. The caller holds the messenger's lock. */
    void runSome() {
        for (int i = 0; i < COMMANDS_PER_CYCLE; i++) {
            LoopCommand command = commands.poll();
            if (command == null) {
                return;
            }
            MessagingException cause = closed;
            if (cause == null) {
                command.run();
            } else {
                command.abort(cause);
            }
        }
    }

    void runUrgent() {
        while (urgent.get() > 0 && !commands.isEmpty()) {
            runSome();
        }
    }

    /** Any thread may call this once the messenger has ended. */
    void abortAll() {
        for (LoopCommand command = commands.peek(); command != null; command = commands.peek()) {
            // The command stays queued until it has ended, in case the heap is full. To abort it twice does no harm.
            command.abort(Objects.requireNonNull(closed));
            commands.remove(command);
        }
    }
}
