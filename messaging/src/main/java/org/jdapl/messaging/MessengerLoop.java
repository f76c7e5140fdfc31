package org.jdapl.messaging;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.JmxRegistration;
import org.jdapl.internal.common.core.PeerLosses;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.VarHandles;
import org.jdapl.internal.jvm.LogQueue;
import org.jdapl.messaging.CompletionOrder.Publisher;
import org.jspecify.annotations.Nullable;

/**
 * A messenger's event loop, which runs on whichever thread has the {@link Leadership}. One lock guards all the
 * messenger's state. Only the leader waits for that lock: any other thread that finds it taken queues a command.
 */
final class MessengerLoop implements UdTransport.Listener {
    static final String THREAD_NAME = "messenger";

    private static final VarHandle WORK_LEFT = VarHandles.handle(MethodHandles.lookup(), "workLeft", boolean.class);
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MEMORY_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A caller that is served from the unexpected messages still polls now and then, so that peers get their ACKs. */
    private static final int WAITS_PER_POLL = 64;

    /** After a wait that cannot have been longer, its start serves as the time, so that no datagram waits for the clock. */
    private static final long SHORT_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

    final Thread thread = Threads.daemon(THREAD_NAME, this::run);
    final MessengerOptions options;
    final long peerTimeout;
    final Log log;
    final MessengerCounters counters = new MessengerCounters();
    final TimerQueue timers = new TimerQueue();
    final SendCompletions sendCompletions = new SendCompletions(counters);
    final PayloadPool payloads = new PayloadPool();
    final ReorderQuota reorderQuota = new ReorderQuota();
    final SendPermits sendPermits;
    final CompletionOrder completions;
    final UdTransport transport;
    final Leadership leadership;
    final CallerWork callers;
    final Contact contact;
    final PacketFlyweight.OpenParams openParams;
    final TagMatcher matcher;
    final PeerTable peers;
    final SessionTable sessions;
    final PortService ports;
    final ExecutorService resolvers = MessengerThreads.pool("messenger-resolver", 4);

    private final LoopLock lock = new LoopLock();
    private final CommandQueue commands = new CommandQueue();
    private final Rollback resources = new Rollback();

    // These three tell the leader, which reads them without the lock, what the last holder has left to do.
    private volatile boolean workLeft;
    private volatile boolean callbacksDue;
    private volatile long nextDeadline = timers.nextDeadline();

    private volatile @Nullable Throwable failure;
    private volatile boolean lingered;
    private volatile boolean ended;

    // Only the leader uses these two.
    private long waitStart;
    private boolean waitIsShort;

    /** A hint, which needs no lock. */
    private int waitsWithoutPoll;

    MessengerLoop(InterfaceAdapter adapter, String name, MessengerOptions options) {
        this.options = options;
        peerTimeout = options.peerTimeout().toNanos();
        sendPermits = new SendPermits(options.maxPendingSends());
        Settings settings = Settings.current();
        log = Log.of(adapter.name(), settings);
        CallbackWatchdog watchdog = new CallbackWatchdog(name, thread);
        completions = new CompletionOrder(watchdog);
        int portNumber = adapter.attributes().port();
        transport = new UdTransport(adapter, this, lock);
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            resources.add(watchdog::close);
            resources.add(transport::close);
            resources.add(resolvers::shutdownNow);
            leadership = new Leadership(thread, transport::wakeUp);
            callers = new CallerWork(this, lock, commands);
            contact = transport.contactOf(transport.address(), portNumber);
            // An incarnation is odd, because 0 stands for none on the wire.
            long incarnation =
                    new SplittableRandom(ThreadLocalRandom.current().nextLong() ^ System.nanoTime()).nextLong() | 1;
            openParams = new PacketFlyweight.OpenParams(
                    options.maxMessageSize(),
                    transport.mtu,
                    portNumber,
                    name,
                    PacketFlyweight.TAKES_BATCHES,
                    incarnation);
            matcher = new TagMatcher(options, timers, counters);
            sessions = new SessionTable(this);
            peers = new PeerTable(this);
            ports = new PortService(adapter, new LookupFormat.Listener(contact, incarnation), options.peerTimeout());
            resources.add(ports::close);
            resources.add(PeerLosses.subscribe(
                    adapter, (peer, reason) -> submitEvenIfClosing(() -> sessions.onAdapterLost(peer.lid(), reason))));
            resources.add(
                    JmxRegistration.register(settings, "Messenger", adapter.name(), new MessengerBean(this), log));
            rollback.commit();
        }
    }

    void start() {
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            thread.start();
            rollback.commit();
        }
    }

    long now() {
        return timers.now();
    }

    boolean holdsLock() {
        return lock.isHeldByCurrentThread();
    }

    boolean isClosing() {
        return commands.closeCause() != null;
    }

    boolean hasEnded() {
        return ended;
    }

    void requireOpen() {
        MessagingException cause = commands.closeCause();
        if (cause != null) {
            throw new MessagingException(MessagingException.Reason.CLOSED, cause.getMessage(), cause.getCause());
        }
    }

    void submit(LoopCommand command) {
        commands.add(command);
        if (ended) {
            commands.abortAll();
        } else if (Thread.currentThread() != thread) {
            leadership.wakeUpLeader();
        }
    }

    /**
     * Queues an action that has no future to fail, and therefore throws if the messenger is closed. The caller cannot
     * wait for the action, so it runs before any datagram that arrives after this call.
     */
    void submitOrThrow(Runnable action) {
        requireOpen();
        submit(commands.urgently(action));
    }

    /** Queues an action that must also run while the messenger is closing. */
    void submitEvenIfClosing(Runnable action) {
        submit(new LoopCommand() {
            @Override
            public void run() {
                action.run();
            }

            @Override
            public void abort(MessagingException cause) {
                if (!ended) {
                    action.run();
                }
            }
        });
    }

    boolean isPollDue() {
        return waitsWithoutPoll >= WAITS_PER_POLL;
    }

    void countWaitWithoutPoll() {
        waitsWithoutPoll++;
    }

    /** Begins to close. The messenger's own thread ends once the peers have answered. */
    void close() {
        MessagingException cause = new MessagingException(
                MessagingException.Reason.CLOSED, "the messenger " + openParams.name() + " is closed");
        submit(() -> {
            commands.close(cause);
            timers.newTimer(() -> lingered = true).after(LINGER_NANOS);
            peers.close(cause);
            sessions.discardOpening();
        });
        leadership.callOwnThread();
    }

    @Override
    public void beforeEvent() {
        if (!holdsLock()) {
            lock.lock();
            if (waitIsShort) {
                timers.advanceClock(waitStart);
            } else {
                timers.expireClock();
            }
        }
    }

    @Override
    public void onDatagram(PacketFlyweight packet, Event event) {
        commands.runUrgent();
        sessions.onDatagram(packet, event);
    }

    private void lockAsLeader() {
        if (!holdsLock()) {
            lock.lock();
        }
        timers.expireClock();
    }

    private void run() {
        while (true) {
            leadership.awaitTurn();
            try {
                cycle(Publisher.OWN_THREAD, null, Long.MAX_VALUE);
            } catch (InterruptedException ignored) {
                // A callback has interrupted this thread. Only close() ends the loop.
            }
            // This thread keeps the lead at the end, so that no other is in the device when that closes.
            if (isOver()) {
                break;
            }
            leadership.resignAsOwnThread();
        }
        while (!tryEnd()) {
            Backoff.park(this, MEMORY_RETRY_NANOS);
        }
    }

    /** Does the work that is due, waits at most the given time for events, and handles those. The caller leads. */
    void cycle(Publisher publisher, @Nullable MessengerFuture<?> awaited, long nanos) throws InterruptedException {
        try {
            leadership.clearWakeUp();
            if ((workLeft || !commands.isEmpty()) && !isOver()) {
                lockAsLeader();
                work(publisher, null);
                lock.unlock();
            }
            boolean done = awaited != null && !awaited.noteLeader();
            if (isOver() || (done && ++waitsWithoutPoll < WAITS_PER_POLL)) {
                return;
            }
            waitsWithoutPoll = 0;
            transport.replaceReceive();
            waitStart = System.nanoTime();
            long untilTimer = nextDeadline - waitStart;
            waitIsShort = untilTimer < SHORT_WAIT_NANOS;
            boolean busy =
                    done || workLeft || !commands.isEmpty() || (publisher != Publisher.OWN_THREAD && needsOwnThread());
            transport.await(busy ? 0 : Math.min(nanos, untilTimer));
            if (untilTimer <= 0) {
                lockAsLeader();
                timers.runDue();
            }
            if (holdsLock()) {
                work(publisher, awaited);
            }
        } catch (RuntimeException | Error e) {
            stop(e);
        } finally {
            if (holdsLock()) {
                lock.unlock();
            }
        }
    }

    private void work(Publisher publisher, @Nullable MessengerFuture<?> awaited) {
        // Callbacks come first, so that their replies carry the ACKs.
        if (completions.publish(publisher)) {
            timers.expireClock();
        }
        commands.runSome();
        matcher.admissions.resumeWaiting();
        if (awaited instanceof PostedReceive && awaited.isDone() && completions.isEmpty() && sessions.tryDelayAck()) {
            // All else waits for the reply too. The leader need not fence, since no other leader can be asleep.
            WORK_LEFT.setRelease(this, true);
            return;
        }
        sessions.transmit();
        sendCompletions.completeUpTo(transport.completed());
        completions.publish(publisher);
        if (publisher == Publisher.SENDING_CALLER && !completions.isEmpty()) {
            // A stream of sends would otherwise keep the own thread away, and so hold these up.
            leadership.callOwnThread();
        }
        if (isClosing() && sessions.isEmpty()) {
            lingered = true;
        }
        noteWorkLeft();
    }

    /** Tells whether the leader has anything new to do, or has to wake up earlier. */
    boolean noteWorkLeft() {
        boolean left = !completions.isEmpty()
                || sessions.canTransmit()
                || matcher.admissions.mayResume()
                || sendCompletions.isDue(transport.completed())
                || (isClosing() && sessions.isEmpty());
        boolean callbacks = completions.needsOwnThread();
        long deadline = timers.nextDeadline();
        boolean earlier = deadline - nextDeadline < 0;
        // Each store is a fence.
        if (left != workLeft) {
            workLeft = left;
        }
        if (callbacks != callbacksDue) {
            callbacksDue = callbacks;
        }
        if (deadline != nextDeadline) {
            nextDeadline = deadline;
        }
        if (callbacks) {
            leadership.callOwnThread();
        }
        return left || earlier;
    }

    boolean needsOwnThread() {
        return callbacksDue || isClosing() || failure != null;
    }

    boolean isOver() {
        return lingered || failure != null;
    }

    /** Ends the messenger after a failure on any thread, since its state may no longer be consistent. */
    void stop(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        leadership.callOwnThread();
        leadership.wakeUpLeader();
    }

    /** Frees everything and ends every future. Returns false if the heap is too full for that now. */
    private boolean tryEnd() {
        try {
            MessagingException cause = commands.closeCause();
            if (cause == null) {
                cause = describeFailure();
                commands.close(cause);
            }
            // No holder of the lock touches the state from now on.
            lock.lock();
            lock.unlock();
            closeTransport();
            Log.runLoggingFailure(resources::close);
            ended = true;
            completions.failAll(cause);
            commands.abortAll();
            return true;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    /** The device must have stopped reading the application's buffers before their sends end. */
    private void closeTransport() {
        try {
            transport.close();
            sendCompletions.completeUpTo(Long.MAX_VALUE);
        } catch (RuntimeException | AssertionError e) {
            Log.taskFailed(e);
        }
    }

    private MessagingException describeFailure() {
        Throwable cause = Objects.requireNonNull(failure);
        String text = "the messenger " + openParams.name() + " has stopped";
        // A DatException is not logged: it usually means that the application has closed the adapter.
        if (!(cause instanceof DatException)) {
            LogQueue.add(System.Logger.Level.ERROR, text, cause);
        }
        return new MessagingException(
                MessagingException.Reason.CLOSED,
                text + ": " + (cause instanceof DatException ? cause.getMessage() : cause),
                cause);
    }
}
