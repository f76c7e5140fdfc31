package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.MessagingException.Reason;
import org.jspecify.annotations.Nullable;

/** A messenger's thread, which owns all its state. Other threads hand it commands. */
final class MessengerLoop implements UdTransport.Listener {
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int COMMANDS_PER_TURN = 256;
    private static final int FINDERS = 4;

    final MessengerOptions options;
    final long peerTimeout;
    final MessengerCounters tally = new MessengerCounters();
    final UdTransport port;
    final Contact contact;
    final PacketFlyweight.Hello hello;
    final TagMatcher mailbox;
    final PeerTable peers;
    final SessionTable links = new SessionTable(this);
    final ThreadPoolExecutor finders = new ThreadPoolExecutor(
            FINDERS,
            FINDERS,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> new OwnThread("messenger-route", task));

    /** The time of this turn. */
    long now = System.nanoTime();

    /** How many frames the links hold for their turn. */
    int heldFrames;

    private final Thread thread = new OwnThread("messenger", this::run);
    private final Queue<Command> commands = new ConcurrentLinkedQueue<>();

    /** Whether the thread is sure to look at the commands before it next waits. */
    private final AtomicBoolean alert = new AtomicBoolean();

    /** Sends that have ended, in order, whose memory the device may still need. */
    private final Queue<PendingSend> finished = new ArrayDeque<>();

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
        port = new UdTransport(adapter, this);
        contact = Contact.of(port.address(), portNumber);
        hello = new PacketFlyweight.Hello(options.maxMessageSize(), port.mtu, portNumber, name);
        mailbox = new TagMatcher(options.maxUnexpectedBytes(), tally);
        peers = new PeerTable(this, new Peer(name, contact));
        finders.allowCoreThreadTimeOut(true);
    }

    void start() {
        thread.start();
    }

    /** On any thread, like the four that follow. */
    void submit(Runnable action, Consumer<MessagingException> abort) {
        commands.add(new Command(action, abort));
        if (ended) {
            abortCommands();
        } else if (Thread.currentThread() != thread && !alert.getAndSet(true)) {
            port.wakeUp();
        }
    }

    /** Submits what has no future, and so throws if the messenger is closed. */
    void change(Runnable action) {
        MessagingException cause = closed;
        if (cause != null) {
            throw new MessagingException(Reason.CLOSED, cause.getMessage(), cause.getCause());
        }
        submit(action, unused -> {});
    }

    /** Submits what matters while it closes too. */
    void inform(Runnable action) {
        submit(action, unused -> {
            if (!ended) {
                action.run();
            }
        });
    }

    /** Reads its state, which stays as it is once the thread has ended. */
    <T> T ask(Supplier<T> question) {
        if (Thread.currentThread() == thread) {
            return question.get();
        }
        CompletableFuture<T> answer = new CompletableFuture<>();
        submit(() -> answer.complete(question.get()), unused -> answer.complete(question.get()));
        return answer.join();
    }

    void close() {
        MessagingException cause =
                new MessagingException(Reason.CLOSED, "the messenger " + hello.name() + " is closed");
        submit(() -> beginToClose(cause), unused -> {});
        boolean interrupted = false;
        // Two that closed each other from their callbacks would wait for ever.
        while (!(Thread.currentThread() instanceof OwnThread) && thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    boolean isClosing() {
        return closing;
    }

    /** Completes a send, as soon as the device is done with its memory. */
    void finish(PendingSend message, @Nullable MessagingException failure) {
        message.failure = failure;
        finished.add(message);
    }

    @Override
    public void onDatagram(PacketFlyweight packet, Event event) {
        readClock();
        links.onDatagram(packet, event);
    }

    @Override
    public void onUnreadable(PeerSession link) {
        readClock();
        link.breakOff("was given up, since a buffer of a message for it could not be read; was its file truncated?");
    }

    private void run() {
        try {
            for (long wait = work(); !closing || (!links.isEmpty() && now - lingerEnd < 0); wait = work()) {
                await(closing ? Math.min(wait, lingerEnd - now) : wait);
            }
        } catch (RuntimeException | Error e) {
            // A closed adapter is the application's own doing.
            if (!(e instanceof DatException)) {
                LogManager.getLogger("org.jdapl").error("the messenger {} has stopped", hello.name(), e);
            }
            if (!closing) {
                beginToClose(new MessagingException(
                        Reason.CLOSED, "the messenger " + hello.name() + " has stopped: " + e.getMessage(), e));
            }
        } finally {
            finders.shutdownNow();
            port.close();
            completeSends(Long.MAX_VALUE);
            ended = true;
            abortCommands();
        }
    }

    /** Returns how long it may then wait. */
    private long work() {
        readClock();
        completeSends(port.completed());
        runCommands();
        mailbox.resumeBlocked();
        long wait = links.work();
        completeSends(port.completed());
        return mailbox.hasNews() ? 0 : wait;
    }

    private void await(long nanos) {
        alert.set(false);
        clockIsStale = true;
        try {
            port.await(commands.isEmpty() ? nanos : 0);
        } catch (InterruptedException ignored) {
            // A callback has set the flag. Only close ends this thread.
        }
        alert.lazySet(true);
    }

    private void readClock() {
        if (clockIsStale) {
            clockIsStale = false;
            now = System.nanoTime();
        }
    }

    private void runCommands() {
        for (int i = 0; i < COMMANDS_PER_TURN; i++) {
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

    private void completeSends(long sendsCompleted) {
        while (!finished.isEmpty() && finished.element().sendsNeeded <= sendsCompleted) {
            PendingSend message = finished.remove();
            tally.add(MessengerCounter.MESSAGES_SENT, message.failure == null ? 1 : 0);
            message.complete(message.failure);
        }
    }

    private void beginToClose(MessagingException cause) {
        closed = cause;
        closing = true;
        lingerEnd = now + LINGER_NANOS;
        peers.close(cause);
        links.dropPending();
    }

    private void abortCommands() {
        for (Command command = commands.poll(); command != null; command = commands.poll()) {
            command.abort().accept(Objects.requireNonNull(closed));
        }
    }

    private static final class OwnThread extends Thread {
        OwnThread(String name, Runnable body) {
            super(null, body, "jdapl-" + name, 0, false);
            setDaemon(true);
        }
    }
}
