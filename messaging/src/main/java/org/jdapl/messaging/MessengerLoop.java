package org.jdapl.messaging;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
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

    private static final int COMMANDS_PER_CYCLE = 256;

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
    final Contact contact;
    final PacketFlyweight.OpenParams openParams;
    final TagMatcher matcher;
    final PeerTable peers;
    final SessionTable sessions;
    final PortService ports;
    final ExecutorService resolvers = MessengerThreads.pool("messenger-resolver", 4);

    private final LoopLock lock = new LoopLock();
    private final Queue<LoopCommand> commands = new ConcurrentLinkedQueue<>();

    /** How many queued commands have to run before the next datagram is handled. */
    private final AtomicInteger urgentCommands = new AtomicInteger();

    private final Rollback resources = new Rollback();

    // These three tell the leader, which reads them without the lock, what the last holder has left to do.
    private volatile boolean workLeft;
    private volatile boolean callbacksDue;
    private volatile long nextDeadline = timers.nextDeadline();

    private volatile @Nullable MessagingException closed;
    private volatile @Nullable Throwable failure;
    private volatile boolean lingered;
    private volatile boolean ended;

    // Only the leader uses these two.
    private long waitStart;
    private boolean waitIsShort;

    // These two are hints, which need no lock.
    private int waitsWithoutPoll;

    /** The id of the thread that has waited for its latest receive, or 0. */
    private long receiveWaiter;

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
            ports = new PortService(adapter, contact, options.peerTimeout());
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
        return closed != null;
    }

    boolean hasEnded() {
        return ended;
    }

    void requireOpen() {
        MessagingException cause = closed;
        if (cause != null) {
            throw new MessagingException(MessagingException.Reason.CLOSED, cause.getMessage(), cause.getCause());
        }
    }

    void submit(LoopCommand command) {
        commands.add(command);
        if (ended) {
            abortCommands();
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
        urgentCommands.incrementAndGet();
        submit(() -> {
            urgentCommands.decrementAndGet();
            action.run();
        });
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

    /** Transmits a message on the calling thread, unless another thread is at work. */
    void send(PendingSend message) {
        if (!lock.tryLock()) {
            submit(message);
            return;
        }
        boolean begun = false;
        boolean leaderHasWork = true;
        boolean congested = false;
        try {
            if (!isOver()) {
                timers.expireClock();
                runCommands();
                if (commands.isEmpty() && closed == null) {
                    begun = true;
                    message.run();
                }
                if (!message.awaitsBatch) {
                    sessions.transmit();
                    congested = message.session != null && message.session.needsAcks();
                }
                leaderHasWork = noteWorkLeft();
            }
        } catch (RuntimeException | Error e) {
            stop(e);
        } finally {
            lock.unlock();
        }
        if (!begun) {
            submit(message);
        } else if (leaderHasWork) {
            leadership.wakeUpLeader();
        }
        if (congested && transport.pollsWithoutWaiting) {
            takeAcks();
        }
    }

    /** Posts a receive. A thread that is about to wait for it takes an unexpected message at once. */
    CompletableFuture<Message> receive(@Nullable String peer, long tag) {
        boolean willWait = receiveWaiter == LoopLock.currentId();
        receiveWaiter = 0;
        Message message = willWait && waitsWithoutPoll < WAITS_PER_POLL && matcher.unexpected.mayHaveAny()
                ? tryTake(peer, tag)
                : null;
        if (message != null) {
            waitsWithoutPoll++;
            return new CompletedReceive(this, message);
        }
        PostedReceive receive = new PostedReceive(this, peer, tag);
        submit(receive);
        return receive;
    }

    void noteReceiveAwaited() {
        receiveWaiter = LoopLock.currentId();
    }

    /**
     * Leads until a future is done, the time is over, or only the messenger's own thread can go on.
     *
     * @return the time that is left
     */
    long workUntilDone(MessengerFuture<?> future, long nanos) throws InterruptedException {
        if (future instanceof PostedReceive) {
            noteReceiveAwaited();
        }
        if (future.isDone() || holdsLock() || !MessengerThreads.maySleepInDevice() || needsOwnThread()) {
            return nanos;
        }
        // Most waits have no limit, and need not read the clock for one.
        long start = nanos == Long.MAX_VALUE ? 0 : System.nanoTime();
        long left = nanos;
        if (!leadership.tryLeadAsApplication()) {
            boolean leads = leadership.tryTakeOver(future, nanos);
            left = timeLeft(nanos, start);
            if (!leads) {
                return left;
            }
        }
        try {
            while (!needsOwnThread()) {
                cycle(Publisher.WAITING_CALLER, future, left);
                if (future.isDone()) {
                    break;
                }
                left = timeLeft(nanos, start);
                if (left <= 0) {
                    break;
                }
            }
            return left;
        } finally {
            resign();
        }
    }

    /** Begins to close. The messenger's own thread ends once the peers have answered. */
    void close() {
        MessagingException cause = new MessagingException(
                MessagingException.Reason.CLOSED, "the messenger " + openParams.name() + " is closed");
        submit(() -> {
            closed = cause;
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
        while (urgentCommands.get() > 0 && !commands.isEmpty()) {
            runCommands();
        }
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

    private static long timeLeft(long nanos, long start) {
        return nanos == Long.MAX_VALUE ? nanos : Math.max(nanos, 0) - (System.nanoTime() - start);
    }

    /** Takes an unexpected message, if no earlier call or callback is outstanding. */
    private @Nullable Message tryTake(@Nullable String peer, long tag) {
        if (!lock.tryLock()) {
            return null;
        }
        Message message = null;
        boolean leaderHasWork = false;
        try {
            if (closed == null && failure == null && commands.isEmpty() && completions.isEmpty()) {
                message = matcher.unexpected.take(peer, tag);
                leaderHasWork = matcher.mayResumeWaiting() && noteWorkLeft();
            }
        } catch (RuntimeException | Error e) {
            stop(e);
        } finally {
            lock.unlock();
        }
        if (leaderHasWork) {
            leadership.wakeUpLeader();
        }
        return message;
    }

    /** Takes the events that are there, so that a stream of sends opens its own window. */
    private void takeAcks() {
        if (leadership.tryLeadAsApplication()) {
            try {
                if (!needsOwnThread()) {
                    cycle(Publisher.SENDING_CALLER, null, 0);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                resign();
            }
        }
    }

    private void resign() {
        if (needsOwnThread()) {
            leadership.callOwnThread();
        }
        leadership.resignAsApplication();
    }

    /** Does the work that is due, waits at most the given time for events, and handles those. The caller leads. */
    private void cycle(Publisher publisher, @Nullable MessengerFuture<?> awaited, long nanos)
            throws InterruptedException {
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
            transport.replaceReceives();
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
        runCommands();
        matcher.resumeWaiting();
        if (awaited instanceof PostedReceive && awaited.isDone() && completions.isEmpty() && sessions.tryDelayAck()) {
            // All else waits for the reply too. The leader need not fence, since no other leader can be asleep.
            WORK_LEFT.setRelease(this, true);
            return;
        }
        sessions.transmit();
        sendCompletions.completeUpTo(transport.completed());
        completions.publish(publisher);
        if (closed != null && sessions.isEmpty()) {
            lingered = true;
        }
        noteWorkLeft();
    }

    /** Tells whether the leader has anything new to do, or has to wake up earlier. */
    private boolean noteWorkLeft() {
        boolean left = !completions.isEmpty()
                || sessions.canTransmit()
                || matcher.mayResumeWaiting()
                || sendCompletions.isDue(transport.completed())
                || (closed != null && sessions.isEmpty());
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

    private void runCommands() {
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

    private boolean needsOwnThread() {
        return callbacksDue || closed != null || failure != null;
    }

    private boolean isOver() {
        return lingered || failure != null;
    }

    /** Ends the messenger after a failure on any thread, since its state may no longer be consistent. */
    private void stop(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        leadership.callOwnThread();
        leadership.wakeUpLeader();
    }

    /** Frees everything and ends every future. Returns false if the heap is too full for that now. */
    private boolean tryEnd() {
        try {
            MessagingException cause = closed;
            if (cause == null) {
                cause = describeFailure();
                closed = cause;
            }
            // No holder of the lock touches the state from now on.
            lock.lock();
            lock.unlock();
            closeTransport();
            Log.runLoggingFailure(resources::close);
            ended = true;
            completions.failAll(cause);
            abortCommands();
            return true;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    /** The device must have stopped reading the application's buffers before their sends end. */
    private void closeTransport() {
        try {
            transport.close();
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

    private void abortCommands() {
        for (LoopCommand command = commands.peek(); command != null; command = commands.peek()) {
            // The command stays queued until it has ended, in case the heap is full. To abort it twice does no harm.
            command.abort(Objects.requireNonNull(closed));
            commands.remove(command);
        }
    }
}
