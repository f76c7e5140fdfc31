package org.jdapl.messaging;

import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.jvm.LogQueue;
import org.jdapl.messaging.MessagingException.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A messenger's event loop. One thread owns all the messenger's state, so there are no locks. Other threads queue
 * commands by the {@code submit} methods, {@link #query} and {@link #close}.
 */
final class MessengerLoop implements UdTransport.Listener {
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How long another thread waits for the loop. */
    private static final long PATIENCE_MILLIS = 5000;

    /** An interrupted close waits this much longer, so that the peers are told before the caller closes the adapter. */
    private static final long GRACE_MILLIS = 100;

    private static final int COMMANDS_PER_CYCLE = 256;
    private static final int RESOLVER_THREADS = 4;

    final MessengerOptions options;
    final long peerTimeout;
    final MessengerCounters counters = new MessengerCounters();
    final SendCompletions completions = new SendCompletions(counters);
    final ReorderQuota reorderQuota = new ReorderQuota();
    final UdTransport transport;
    final Contact contact;
    final PacketFlyweight.OpenParams openParams;
    final TagMatcher matcher;
    final PeerTable peers;
    final SessionTable sessions = new SessionTable(this);
    final ThreadPoolExecutor resolvers = new ThreadPoolExecutor(
            RESOLVER_THREADS,
            RESOLVER_THREADS,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> new MessengerThread("messenger-resolver", task));

    /** The time of the current cycle of the loop. */
    long now = System.nanoTime();

    final Thread thread = new MessengerThread("messenger", this::run);
    /** Never runs, and so owns no arena. A buffer that this thread may read is not confined. */
    final Thread outsider = new MessengerThread("outsider", () -> {});

    private final Queue<Command> commands = new ConcurrentLinkedQueue<>();
    /** How many queued commands have to run before the next datagram is handled. */
    private final AtomicInteger urgentCommands = new AtomicInteger();

    /** Whether the loop will check the command queue before it next waits, and so needs no wake-up. */
    private final AtomicBoolean awake = new AtomicBoolean();

    private volatile @Nullable MessagingException closed;
    private volatile boolean ended;
    private boolean closing;
    private long lingerEnd;
    private boolean clockIsStale;

    /** @param abort runs instead of the action once the messenger is closed */
    private record Command(Runnable action, Consumer<MessagingException> abort) {}

    MessengerLoop(InterfaceAdapter adapter, String name, MessengerOptions options) {
        this.options = options;
        peerTimeout = options.peerTimeout().toNanos();
        int portNumber = adapter.attributes().port();
        transport = new UdTransport(adapter, this, thread);
        contact = transport.contactOf(transport.address(), portNumber);
        openParams = new PacketFlyweight.OpenParams(options.maxMessageSize(), transport.mtu, portNumber, name);
        matcher = new TagMatcher(options.maxUnexpectedBytes(), counters);
        peers = new PeerTable(this, new Peer(name, contact));
        resolvers.allowCoreThreadTimeOut(true);
    }

    void start() {
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            transport.close();
            throw noThread(e);
        }
    }

    /** Returns the exception for a thread that could not start. */
    static DatException noThread(OutOfMemoryError cause) {
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES, "cannot start a messenger's thread: " + cause.getMessage(), cause);
    }

    boolean isLoopThread() {
        return Thread.currentThread() == thread;
    }

    /** Queues an action for the loop. Once the messenger is closed, {@code abort} runs instead. */
    void submit(Runnable action, Consumer<MessagingException> abort) {
        commands.add(new Command(action, abort));
        if (ended) {
            abortCommands();
        } else if (!isLoopThread() && !awake.getAndSet(true)) {
            transport.wakeUp();
        }
    }

    /**
     * Queues an action that has no future to fail, and therefore throws if the messenger is closed. The caller cannot
     * wait for the action, so it runs before any datagram that arrives after this call.
     */
    void submitOrThrow(Runnable action) {
        MessagingException cause = closed;
        if (cause != null) {
            throw new MessagingException(Reason.CLOSED, cause.getMessage(), cause.getCause());
        }
        urgentCommands.incrementAndGet();
        submit(
                () -> {
                    urgentCommands.decrementAndGet();
                    action.run();
                },
                unused -> {});
    }

    /** Queues an action that must also run while the messenger is closing. */
    void submitEvenIfClosing(Runnable action) {
        submit(action, unused -> {
            if (!ended) {
                action.run();
            }
        });
    }

    /**
     * Reads the loop's state, after the earlier commands if the loop gets to them in time. The query must be safe on
     * any thread.
     */
    <T> T query(Supplier<T> query) {
        if (isLoopThread()) {
            return query.get();
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        submit(() -> result.complete(query.get()), unused -> result.complete(query.get()));
        try {
            return result.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (TimeoutException | ExecutionException heldUp) {
            // The loop is in a callback that blocks.
        }
        return query.get();
    }

    void close() {
        MessagingException cause =
                new MessagingException(Reason.CLOSED, "the messenger " + openParams.name() + " is closed");
        submit(() -> beginToClose(cause), unused -> {});
        // Messenger threads do not wait, or two messengers that close each other from callbacks would deadlock.
        if (!(Thread.currentThread() instanceof MessengerThread) && !join(PATIENCE_MILLIS)) {
            join(GRACE_MILLIS);
            Thread.currentThread().interrupt();
        }
    }

    /** Waits for the loop's thread to end, and returns false if this thread was interrupted. */
    private boolean join(long millis) {
        try {
            thread.join(millis);
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }

    boolean isClosing() {
        assert isLoopThread();
        return closing;
    }

    @Override
    public void onDatagram(PacketFlyweight packet, Event event) {
        assert isLoopThread();
        readClock();
        while (urgentCommands.get() > 0 && !commands.isEmpty()) {
            runCommands();
        }
        sessions.onDatagram(packet, event);
    }

    private void run() {
        try {
            for (long wait = work(); !closing || (!sessions.isEmpty() && now - lingerEnd < 0); wait = work()) {
                await(closing ? Math.min(wait, lingerEnd - now) : wait);
            }
        } catch (RuntimeException | Error e) {
            // A DatException is not logged: it usually means that the application has closed the adapter.
            if (!(e instanceof DatException)) {
                LogQueue.add(Level.ERROR, "the messenger " + openParams.name() + " has stopped", e);
            }
            if (!closing) {
                beginToClose(new MessagingException(
                        Reason.CLOSED, "the messenger " + openParams.name() + " has stopped: " + e.getMessage(), e));
            }
        } finally {
            resolvers.shutdownNow();
            transport.close();
            completions.completeUpTo(Long.MAX_VALUE);
            ended = true;
            abortCommands();
        }
    }

    /** Runs one cycle, and returns how many nanoseconds the loop may then wait. */
    private long work() {
        readClock();
        completions.completeUpTo(transport.completed());
        runCommands();
        matcher.resumeBlocked();
        long wait = sessions.work();
        completions.completeUpTo(transport.completed());
        return matcher.mayResumeBlocked() ? 0 : wait;
    }

    private void await(long nanos) {
        awake.set(false);
        clockIsStale = true;
        try {
            transport.await(commands.isEmpty() ? nanos : 0);
        } catch (InterruptedException ignored) {
            // A callback has interrupted this thread. Only close() ends the loop.
        }
        awake.lazySet(true);
    }

    private void readClock() {
        if (clockIsStale) {
            clockIsStale = false;
            now = System.nanoTime();
        }
    }

    private void runCommands() {
        for (int i = 0; i < COMMANDS_PER_CYCLE; i++) {
            Command command = commands.poll();
            if (command == null) {
                return;
            }
            if (closing) {
                command.abort().accept(Objects.requireNonNull(closed));
            } else {
                command.action().run();
            }
        }
    }

    private void beginToClose(MessagingException cause) {
        assert isLoopThread();
        closed = cause;
        closing = true;
        lingerEnd = now + LINGER_NANOS;
        peers.close(cause);
        sessions.discardOpening();
    }

    private void abortCommands() {
        for (Command command = commands.poll(); command != null; command = commands.poll()) {
            command.abort().accept(Objects.requireNonNull(closed));
        }
    }

    private static final class MessengerThread extends Thread {
        MessengerThread(String name, Runnable body) {
            super(null, body, "jdapl-" + name, 0, false);
            setDaemon(true);
        }
    }
}
