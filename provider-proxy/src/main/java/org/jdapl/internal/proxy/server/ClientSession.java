package org.jdapl.internal.proxy.server;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.dispatch.OutboundQueue;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.resource.AdapterSpec;
import org.jdapl.internal.proxy.server.resource.ClientAdapter;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Notices.Dismissed;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Replies.Refused;
import org.jdapl.internal.proxy.wire.Requests;
import org.jdapl.internal.proxy.wire.Requests.AskStatus;
import org.jdapl.internal.proxy.wire.Requests.Describe;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.Open;
import org.jdapl.internal.proxy.wire.Requests.Wish;
import org.jspecify.annotations.Nullable;

/** One connection to the proxy, with a thread that reads and starts its requests. */
final class ClientSession {
    private static final Codec CODEC = new Codec(Requests.class);

    /** How long a client may stay connected without opening an adapter. */
    private static final int OPEN_TIMEOUT_MILLIS = 60_000;

    /**
     * These two bound the messages that a client has left unread, and its unanswered requests, far above any honest
     * need.
     */
    private static final long SPARE_MESSAGES = 1 << 14;

    private static final long MESSAGES_PER_OBJECT = 8;

    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final ServerContext context;
    private final ClientSessions sessions;
    private final SeqpacketSocket socket;
    private final SeqpacketSocket.Credentials peer;
    private final EpollLoop loop = new EpollLoop("proxy-session");
    private final OutboundQueue outbound;
    private final AtomicBoolean ending = new AtomicBoolean();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final long maxMessages;
    private final AtomicInteger unanswered = new AtomicInteger();
    private volatile long lastRequestAt = System.nanoTime();
    private volatile @Nullable ClientAdapter adapter;

    ClientSession(
            ServerContext context, ClientSessions sessions, SeqpacketSocket socket, SeqpacketSocket.Credentials peer) {
        this.context = context;
        this.sessions = sessions;
        this.socket = socket;
        this.peer = peer;
        maxMessages = SPARE_MESSAGES
                + MESSAGES_PER_OBJECT * context.options().limits().objects();
        outbound = new OutboundQueue(socket, loop, maxMessages, this::disconnect);
    }

    void start() {
        loop.schedulePeriodic(
                OPEN_TIMEOUT_MILLIS,
                () -> disconnect("the client has opened no adapter within " + OPEN_TIMEOUT_MILLIS + " ms"));
        loop.execute(() -> {
            try {
                loop.add(socket.number(), this::onReady);
            } catch (DatException e) {
                outbound.send(new Refused(e.type(), "in the proxy, " + e.getMessage()));
                disconnect(e.getMessage());
            }
        });
    }

    /** Tells whether this connection has opened no adapter, and has asked for nothing lately. */
    boolean isIdle() {
        return adapter == null
                && unanswered.get() == 0
                && !ending.get()
                && System.nanoTime() - lastRequestAt > IDLE_NANOS;
    }

    int user() {
        return peer.user();
    }

    /** Makes the session's thread end the session. Any thread may call this, with any lock. */
    void disconnect(String reason) {
        if (!ending.getAndSet(true)) {
            loop.execute(() -> end(Optional.of(reason)));
        }
    }

    void awaitEnd() {
        Backoff.assertMaySleep();
        ended.join();
    }

    Optional<ClientReport> report() {
        return Optional.ofNullable(adapter).map(open -> open.report(peer));
    }

    private void onReady() {
        if (ending.get() || !outbound.flush()) {
            return;
        }
        SeqpacketSocket.Packet packet = socket.receive();
        if (packet != null) {
            serve(packet);
            lastRequestAt = System.nanoTime();
        } else if (socket.hasEnded() && !ending.getAndSet(true)) {
            end(Optional.empty());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The client is told of either outcome.
    private void serve(SeqpacketSocket.Packet packet) {
        Envelope request;
        try {
            request = Envelope.open(packet, CODEC);
        } catch (DatException e) {
            answer(new Envelope(refusalFor(e), null), outbound.isExtended() ? Envelope.tagOf(packet) : Envelope.NO_TAG);
            return;
        }
        if (unanswered.incrementAndGet() > maxMessages) {
            disconnect("the client has more than " + maxMessages + " requests under way");
        }
        CompletableFuture.completedFuture(request).thenCompose(this::handle).whenComplete((reply, error) -> {
            request.close();
            unanswered.decrementAndGet();
            Log.runLoggingFailure(
                    () -> answer(error == null ? reply : new Envelope(refusalFor(error), null), request.tag()));
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // No one waits for the object to be freed.
    private void answer(Envelope reply, int tag) {
        try {
            outbound.send(reply.withTag(tag));
        } catch (DatException noFile) {
            // The kernel limits the descriptors that a user has in flight, which any client can use up by not reading.
            loop.execute(() -> {
                ClientAdapter open = adapter;
                if (open != null && reply.message() instanceof Created created && !ending.get()) {
                    open.handle(new Envelope(new Free(created.id()), null));
                }
                answer(new Envelope(new Refused(noFile.type(), "in the proxy, " + noFile.getMessage()), null), tag);
            });
        }
    }

    private Refused refusalFor(Throwable error) {
        Throwable cause = Futures.causeOf(error);
        if (cause instanceof DatException known) {
            return new Refused(known.type(), known.getMessage());
        }
        if (cause instanceof OutOfMemoryError) {
            // What the request had allocated has been rolled back.
            return new Refused(ReturnType.INSUFFICIENT_RESOURCES, "in the proxy, " + cause);
        }
        // The state of the client's adapter is unknown now.
        Log.taskFailed(cause);
        disconnect("the client's request failed with " + cause);
        return new Refused(ReturnType.INTERNAL_ERROR, "the proxy failed with " + cause);
    }

    private CompletableFuture<Envelope> handle(Envelope request) {
        ClientAdapter open = adapter;
        return open == null ? CompletableFuture.completedFuture(handleWithoutAdapter(request)) : open.handle(request);
    }

    private Envelope handleWithoutAdapter(Envelope request) {
        if (request.message() instanceof Open opening) {
            if (request.tag() != Envelope.NO_TAG) {
                outbound.setExtended();
            }
            return open(opening.wish());
        }
        if (request.message() instanceof Describe query) {
            return new Envelope(select(query.wish()).describe(), null);
        }
        if (request.message() instanceof AskStatus) {
            sessions.reports().forEach(outbound::send);
            return new Envelope(new Done(), null);
        }
        throw RequestChecks.invalid("no adapter is open");
    }

    private AdapterSpec select(Wish wish) {
        return LocalitySelector.select(wish, context.settings(), context.options());
    }

    private Envelope open(Wish wish) {
        try (Rollback rollback = new Rollback()) {
            sessions.addClient(this);
            rollback.add(() -> sessions.removeClient(this));
            AdapterSpec spec = select(wish);
            FileDescriptor doorbellFile = RequestChecks.inProxy(ProxyDoorbellPage::createFile);
            rollback.add(doorbellFile::close);
            ClientAdapter opened = new ClientAdapter(
                    spec, context.quota().open(user()), doorbellFile, outbound, loop, this::disconnect);
            rollback.commit();
            adapter = opened;
            loop.cancelPeriodic();
            ClientReport report = opened.report(peer);
            context.log()
                    .accept(this + " has opened " + report.entry() + " as " + report.locality() + " at "
                            + report.address());
            return new Envelope(opened.welcome(), doorbellFile);
        }
    }

    /**
     * Frees everything. The session's thread does not wait for the objects, since it may have to free some itself.
     *
     * @param reason why the proxy disconnects the client, or empty if the client has left
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The loop logs a failure.
    private void end(Optional<String> reason) {
        sessions.removeClient(this);
        reason.ifPresent(text -> outbound.send(new Dismissed(text)));
        outbound.close();
        ClientAdapter open = adapter;
        (open == null ? Futures.done() : open.freeObjects())
                .whenComplete((done, error) -> loop.execute(() -> finish(reason)));
    }

    /** The steps run from last to first, and one that fails does not stop the others. */
    private void finish(Optional<String> reason) {
        try (Rollback steps = new Rollback()) {
            steps.add(() -> ended.complete(true));
            steps.add(loop::close);
            steps.add(() -> sessions.remove(this));
            ClientAdapter open = adapter;
            if (open != null) {
                steps.add(() -> logEnd(open, reason));
                steps.add(open::close);
            }
        }
    }

    private void logEnd(ClientAdapter closed, Optional<String> reason) {
        String line = reason.map(text -> "the proxy has disconnected " + this + ": " + text)
                .orElse(this + " has left");
        context.log()
                .accept(line
                        + (context.options().logsCounters()
                                ? "; " + closed.report(peer).traffic()
                                : ""));
    }

    @Override
    public String toString() {
        return "process " + peer.process() + " of user " + Integer.toUnsignedString(peer.user());
    }
}
