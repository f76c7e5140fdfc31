package org.jdapl.internal.proxy.client.rpc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketChannel;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.rpc.PendingRequests.Request;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices;
import org.jdapl.internal.proxy.wire.Notices.Dismissed;
import org.jdapl.internal.proxy.wire.Replies;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Refused;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.SocketPath;
import org.jspecify.annotations.Nullable;

/**
 * A client's socket to the proxy, and the thread that reads it. Requests go out in the order of the calls, with no wait
 * for earlier replies or for room in the socket. The methods that return a future never wait, so any thread may call
 * them with the control lock. A future completes on the reader thread, or at once.
 */
public final class ProxyRpcClient implements ProxyRpc, AutoCloseable {
    private static final Codec CODEC = new Codec(Replies.class, Notices.class);
    private static final int CHECK_MILLIS = 20;

    /** How long a close waits for a silent proxy. */
    private static final int CLOSE_MILLIS = 1000;

    private final Path path;
    private final SeqpacketSocket socket;
    private final EpollLoop loop;
    private final Log log;
    private final Map<Class<?>, Consumer<Record>> handlers = new ConcurrentHashMap<>();
    private final CompletableFuture<String> unexpectedLoss = new CompletableFuture<>();
    private volatile int timeoutMillis;
    private volatile @Nullable Refused loss;
    private volatile boolean started;
    private volatile boolean closing;
    private volatile boolean extended;

    @GuardedBy("this")
    private final SeqpacketChannel channel;

    @GuardedBy("this")
    private final PendingRequests pending = new PendingRequests();

    @GuardedBy("this")
    private boolean checksSilence;

    public ProxyRpcClient(Settings settings, Log log) {
        this(SocketPath.configured(settings), settings, log);
    }

    public ProxyRpcClient(Optional<Path> configured, Settings settings, Log log) {
        this.log = log;
        timeoutMillis = settings.number(Setting.JDAPL_PROXY_TIMEOUT_MS);
        ProxyDialer dialer = new ProxyDialer(configured);
        path = dialer.path();
        try (Rollback rollback = new Rollback()) {
            socket = dialer.connect(TimeUnit.MILLISECONDS.toNanos(timeoutMillis));
            rollback.add(socket::close);
            loop = new EpollLoop("proxy-notices");
            rollback.add(loop::close);
            channel = new SeqpacketChannel(
                    socket,
                    loop,
                    true,
                    failure -> loop.execute(
                            () -> lose("the socket to the proxy at " + path + " has failed: " + failure.getMessage())));
            loop.add(socket.number(), this::onReady);
            rollback.commit();
        }
    }

    public Path path() {
        return path;
    }

    /**
     * Tells whether the proxy repeats tags, and so knows the requests that came with tags. Its first reply shows that.
     */
    public boolean isExtended() {
        return extended;
    }

    /**
     * Sets the handler for a kind of notice. The handler runs on the reader thread, so it must not wait for a reply.
     */
    public <N extends Record> void on(Class<N> kind, Consumer<N> handler) {
        handlers.put(kind, notice -> handler.accept(kind.cast(notice)));
    }

    /** Starts to report why the connection has ended, unless it ends during a close. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback logs its failure.
    public void start(Consumer<String> onLoss) {
        started = true;
        unexpectedLoss.thenAccept(reason -> Log.runLoggingFailure(() -> onLoss.accept(reason)));
    }

    @Override
    public boolean isLost() {
        return loss != null;
    }

    /** Sends a request whose reply has no file. The future fails if the proxy rejects the request or is lost. */
    public <R> CompletableFuture<R> submit(Record request, Class<R> reply) {
        return send(request, null, true).reply().thenApply(envelope -> reply.cast(envelope.message()));
    }

    /** Like {@link #submit}, for monitoring: the proxy may take any time to answer. */
    public <R> CompletableFuture<R> query(Record request, Class<R> reply) {
        return send(request, null, false).reply().thenApply(envelope -> reply.cast(envelope.message()));
    }

    /** Sends a request that needs no answer. A failure is logged. */
    @SuppressWarnings("FutureReturnValueIgnored") // That future never fails.
    public void post(Record request) {
        submitQuietly(request);
    }

    /** Like {@link #post}. The future completes when the proxy has answered or is lost, and never fails. */
    public CompletableFuture<Void> submitQuietly(Record request) {
        return quietly(request, send(request, null, true));
    }

    /**
     * Like {@link #submitQuietly}, but the future also completes, with false, once the proxy has been silent for a
     * second. The request stays queued then.
     */
    public CompletableFuture<Boolean> submitUnlessSilent(Record request) {
        Request sent = send(request, null, true);
        return quietly(request, sent)
                .thenApply(answered -> true)
                .applyToEither(sent.overdue().thenApply(overdue -> false), answered -> answered);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A request that fails leaves nothing to discard.
    public Envelope exchange(Record request, @Nullable FileDescriptor file) {
        CompletableFuture<Envelope> reply = send(request, file, true).reply();
        if (!Futures.await(reply, () -> false)) {
            reply.thenAccept(this::discard);
            throw ProxyRpc.interrupted(path);
        }
        try {
            return Futures.result(reply);
        } catch (DatException e) {
            throw new DatException(e.type(), e.getMessage(), e);
        }
    }

    @Override
    public void callQuietly(Record request) {
        Futures.await(submitUnlessSilent(request), () -> false);
    }

    /** From now on the proxy counts as lost after a second of silence, which ends every wait for it. */
    public void beginClose() {
        closing = true;
        timeoutMillis = Math.min(timeoutMillis, CLOSE_MILLIS);
    }

    @Override
    public void close() {
        closing = true;
        lose("this adapter has closed its connection to the proxy at " + path);
        loop.close();
        synchronized (this) {
            channel.close();
        }
    }

    /** Throws only if the file cannot be passed. */
    private synchronized Request send(Record message, @Nullable FileDescriptor file, boolean timed) {
        Request request = new Request(timed);
        Refused lost = loss;
        if (lost != null) {
            request.reply().completeExceptionally(exceptionFor(lost));
            return request;
        }
        int tag = pending.newTag();
        channel.send(Codec.encode(message, tag), file);
        pending.add(tag, request);
        if (pending.silentMillis() >= CLOSE_MILLIS) {
            request.overdue().complete(null);
        }
        if (timed && !checksSilence) {
            checksSilence = true;
            loop.schedulePeriodic(CHECK_MILLIS, this::checkSilence);
        }
        return request;
    }

    private CompletableFuture<Void> quietly(Record message, Request sent) {
        return sent.reply().handle((reply, error) -> {
            // A lost proxy has already freed all of this client's objects.
            if (error != null && !isLost()) {
                log.warn("the proxy refused " + message + ": " + error.getMessage());
            }
            return null;
        });
    }

    /** Undoes a request whose caller has stopped waiting. */
    private void discard(Envelope late) {
        late.close();
        if (late.message() instanceof Created created) {
            post(new Free(created.id()));
        }
    }

    private void checkSilence() {
        // If this process was the one that stood still, the replies are waiting in the socket.
        while (readOne()) {}
        long silent;
        List<Request> overdue;
        synchronized (this) {
            silent = pending.silentMillis();
            overdue = silent >= CLOSE_MILLIS ? pending.all() : List.of();
            checksSilence = pending.anyIsTimed();
            if (!checksSilence) {
                loop.cancelPeriodic();
            }
        }
        if (silent >= timeoutMillis) {
            lose("the proxy at " + path + " has not answered for " + timeoutMillis + " ms");
        }
        overdue.forEach(request -> request.overdue().complete(null));
    }

    private void onReady() {
        synchronized (this) {
            channel.flush();
        }
        readOne();
    }

    /** Returns false if there was nothing to read. */
    private boolean readOne() {
        SeqpacketSocket.Packet packet = isLost() ? null : socket.receive();
        if (packet == null) {
            if (socket.hasEnded()) {
                lose("the proxy at " + path + " is gone"
                        + (started ? "; close the adapter, and open it again once the proxy is back" : ""));
            }
            return false;
        }
        Envelope envelope;
        try {
            envelope = Envelope.open(packet, CODEC);
        } catch (DatException e) {
            lose("protocol error from the proxy at " + path + ": " + e.getMessage());
            return false;
        }
        Record message = envelope.message();
        if (message.getClass().getEnclosingClass() == Replies.class) {
            deliver(envelope);
        } else if (message instanceof Dismissed notice) {
            lose("the proxy at " + path + " has disconnected this client: " + notice.reason());
        } else {
            handlers.getOrDefault(message.getClass(), unwanted -> {}).accept(message);
        }
        return true;
    }

    private void deliver(Envelope reply) {
        Request request;
        synchronized (this) {
            request = pending.remove(reply.tag());
        }
        if (reply.tag() != Envelope.NO_TAG) {
            extended = true;
        }
        if (reply.message() instanceof Refused refusal) {
            if (request == null) {
                // A proxy that turns a connection away does not wait for its first request.
                lose(refusal);
            } else {
                request.reply().completeExceptionally(exceptionFor(refusal));
            }
        } else if (request == null) {
            reply.close();
        } else {
            request.reply().complete(reply);
        }
    }

    private void lose(String reason) {
        lose(new Refused(ReturnType.ABORT, reason));
    }

    private void lose(Refused cause) {
        List<Request> unanswered;
        synchronized (this) {
            if (isLost()) {
                return;
            }
            loss = cause;
            loop.remove(socket.number());
            socket.shutdown();
            unanswered = pending.all();
            pending.clear();
        }
        unanswered.forEach(request -> request.reply().completeExceptionally(exceptionFor(cause)));
        if (!closing) {
            unexpectedLoss.complete(cause.reason());
        }
    }

    private static DatException exceptionFor(Refused refusal) {
        return new DatException(refusal.type(), refusal.reason());
    }
}
