package org.jdapl.internal.proxy.server;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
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
import org.jspecify.annotations.Nullable;

/** One connection to the proxy, with a thread that carries out its requests. */
final class ClientSession {
    private static final Codec CODEC = new Codec(Requests.class);

    /** How long a caller may take to open an adapter. */
    private static final int OPENING_MILLIS = 60_000;

    final SeqpacketSocket.Credentials caller;

    private final ProxyServer server;
    private final SeqpacketSocket socket;
    private final EpollLoop poller = new EpollLoop("proxy-session");
    private final OutboundQueue line;
    private final AtomicBoolean dismissed = new AtomicBoolean();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile @Nullable ClientAdapter adapter;

    ClientSession(ProxyServer server, SeqpacketSocket socket, SeqpacketSocket.Credentials caller) {
        this.server = server;
        this.socket = socket;
        this.caller = caller;
        line = new OutboundQueue(socket, poller, this::dismiss);
    }

    void start() {
        poller.schedulePeriodic(OPENING_MILLIS, () -> dismiss("it has opened no adapter"));
        poller.execute(() -> poller.add(socket.number(), this::onReady));
    }

    /** Ends it soon. Any thread may call this, with any lock. */
    void dismiss(String reason) {
        if (!dismissed.getAndSet(true)) {
            poller.execute(() -> end(Optional.of(reason)));
        }
    }

    void awaitEnd() {
        ended.join();
    }

    Optional<ClientReport> report() {
        return Optional.ofNullable(adapter).map(open -> open.report(caller));
    }

    private void onReady() {
        if (dismissed.get() || !line.catchUp()) {
            return;
        }
        SeqpacketSocket.Packet packet = socket.receive();
        if (packet != null) {
            line.send(answer(packet));
        } else if (socket.hasEnded() && !dismissed.getAndSet(true)) {
            end(Optional.empty());
        }
    }

    private Envelope answer(SeqpacketSocket.Packet packet) {
        try (Envelope request = Envelope.open(packet, CODEC)) {
            return carryOut(request);
        } catch (DatException e) {
            return new Envelope(new Refused(e.type(), e.getMessage()), null);
        } catch (RuntimeException | OutOfMemoryError e) {
            // What its adapter is like now, no one knows.
            dismiss("its request failed with " + e);
            return new Envelope(new Refused(ReturnType.INTERNAL_ERROR, "the proxy failed with " + e), null);
        }
    }

    private Envelope carryOut(Envelope request) {
        ClientAdapter open = adapter;
        if (open != null) {
            return open.carryOut(request);
        }
        if (request.message() instanceof Open opening) {
            return open(new LocalitySelector(opening.wish(), server));
        }
        if (request.message() instanceof Describe question) {
            return new Envelope(new LocalitySelector(question.wish(), server).describe(), null);
        }
        if (request.message() instanceof AskStatus) {
            server.reports().forEach(line::send);
            return new Envelope(new Done(), null);
        }
        throw RequestChecks.invalid("no adapter is open");
    }

    private Envelope open(LocalitySelector placement) {
        try (Rollback rollback = new Rollback()) {
            rollback.add(server.enrol(this));
            FileDescriptor board = ProxyDoorbellPage.createFile();
            rollback.add(board::close);
            ClientAdapter opened =
                    new ClientAdapter(placement, server, server.budget.open(caller.user()), board, line, this::dismiss);
            rollback.commit();
            adapter = opened;
            poller.cancelPeriodic();
            server.journal.accept(this + " has opened " + placement.entry.name() + " as " + placement.locality + " at "
                    + opened.report(caller).address());
            return new Envelope(opened.welcome, board);
        }
    }

    private void end(Optional<String> dismissal) {
        try (Rollback steps = new Rollback()) {
            steps.add(() -> ended.complete(true));
            steps.add(poller::close);
            steps.add(() -> server.forget(this));
            ClientAdapter open = adapter;
            if (open != null) {
                steps.add(() -> server.journal.accept(this
                        + dismissal.map(reason -> " is dismissed: " + reason).orElse(" has left")
                        + (server.options.logsCounters()
                                ? "; " + open.report(caller).traffic()
                                : "")));
                steps.add(open::close);
            }
            steps.add(line::close);
            dismissal.ifPresent(reason -> line.send(new Dismissed(reason)));
        }
    }

    @Override
    public String toString() {
        return "process " + caller.process() + " of user " + Integer.toUnsignedString(caller.user());
    }
}
