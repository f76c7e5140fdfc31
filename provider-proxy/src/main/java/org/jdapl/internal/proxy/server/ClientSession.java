package org.jdapl.internal.proxy.server;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.resource.AdapterSpec;
import org.jdapl.internal.proxy.server.resource.ClientAdapter;
import org.jdapl.internal.proxy.server.resource.OutboundQueue;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Notices.Dismissed;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Replies.Refused;
import org.jdapl.internal.proxy.wire.Requests;
import org.jdapl.internal.proxy.wire.Requests.AskStatus;
import org.jdapl.internal.proxy.wire.Requests.Describe;
import org.jdapl.internal.proxy.wire.Requests.Open;
import org.jdapl.internal.proxy.wire.Requests.Wish;
import org.jspecify.annotations.Nullable;

/** One connection to the proxy, with a thread that handles its requests. */
final class ClientSession {
    private static final Codec CODEC = new Codec(Requests.class);

    /** How long a client may stay connected without opening an adapter. */
    private static final int OPEN_TIMEOUT_MILLIS = 60_000;

    private final ServerContext context;
    private final ClientSessions sessions;
    private final SeqpacketSocket socket;
    private final SeqpacketSocket.Credentials peer;
    private final EpollLoop loop = new EpollLoop("proxy-session");
    private final OutboundQueue outbound;
    private final AtomicBoolean ending = new AtomicBoolean();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile @Nullable ClientAdapter adapter;

    ClientSession(
            ServerContext context, ClientSessions sessions, SeqpacketSocket socket, SeqpacketSocket.Credentials peer) {
        this.context = context;
        this.sessions = sessions;
        this.socket = socket;
        this.peer = peer;
        outbound = new OutboundQueue(socket, loop, this::disconnect);
    }

    void start() {
        loop.schedulePeriodic(OPEN_TIMEOUT_MILLIS, () -> disconnect("the client has opened no adapter"));
        loop.execute(() -> loop.add(socket.number(), this::onReady));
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
            outbound.send(replyTo(packet));
        } else if (socket.hasEnded() && !ending.getAndSet(true)) {
            end(Optional.empty());
        }
    }

    private Envelope replyTo(SeqpacketSocket.Packet packet) {
        try (Envelope request = Envelope.open(packet, CODEC)) {
            return handle(request);
        } catch (DatException e) {
            return new Envelope(new Refused(e.type(), e.getMessage()), null);
        } catch (RuntimeException | OutOfMemoryError e) {
            // The state of the client's adapter is unknown now.
            disconnect("the client's request failed with " + e);
            return new Envelope(new Refused(ReturnType.INTERNAL_ERROR, "the proxy failed with " + e), null);
        }
    }

    private Envelope handle(Envelope request) {
        ClientAdapter open = adapter;
        if (open != null) {
            return open.handle(request);
        }
        if (request.message() instanceof Open opening) {
            return open(select(opening.wish()));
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

    private Envelope open(AdapterSpec spec) {
        try (Rollback rollback = new Rollback()) {
            sessions.addClient(this);
            rollback.add(() -> sessions.removeClient(this));
            FileDescriptor doorbellFile = ProxyDoorbellPage.createFile();
            rollback.add(doorbellFile::close);
            ClientAdapter opened =
                    new ClientAdapter(spec, context.quota().open(user()), doorbellFile, outbound, this::disconnect);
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
     * Frees everything. The steps run from last to first, and one that fails does not stop the others.
     *
     * @param reason why the proxy disconnects the client, or empty if the client has left
     */
    private void end(Optional<String> reason) {
        try (Rollback steps = new Rollback()) {
            steps.add(() -> ended.complete(true));
            steps.add(loop::close);
            steps.add(() -> sessions.remove(this));
            ClientAdapter open = adapter;
            if (open != null) {
                steps.add(() -> logEnd(open, reason));
                steps.add(open::close);
            }
            steps.add(outbound::close);
            reason.ifPresent(text -> outbound.send(new Dismissed(text)));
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
