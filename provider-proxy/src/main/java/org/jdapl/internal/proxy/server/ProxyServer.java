package org.jdapl.internal.proxy.server;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketListener;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Replies.Refused;
import org.jdapl.internal.proxy.wire.SocketPath;
import org.jspecify.annotations.Nullable;

/** A running proxy. It accepts connections, and starts a {@link ClientSession} for each. */
public final class ProxyServer implements AutoCloseable {
    /** How often the proxy checks that its socket file is still there. */
    private static final int CHECK_MILLIS = 1000;

    private final ServerContext context;
    private final ClientSessions sessions;
    private final ListenSocket listenSocket;
    private final EpollLoop loop;

    private final AtomicBoolean closed = new AtomicBoolean();

    // The loop's thread uses these three while it runs.
    private @Nullable SeqpacketListener listener;
    private String lastTrouble = "";

    /** Is closed to make room for a connection when descriptors run out, so that the client can be told the cause. */
    private @Nullable FileDescriptor spare;

    /**
     * Starts to serve.
     *
     * @param log takes a line, on any thread, when a client comes or goes. The lines contain text that clients chose
     */
    public ProxyServer(ProxyOptions options, Consumer<String> log) {
        NativeLibraries.requireNativeCalls();
        Settings settings = Settings.current().withDefaults(options.settings());
        context = new ServerContext(options, settings, ProcessQuota.ofThisProcess(), log);
        sessions = new ClientSessions(options.limits().clients());
        try (Rollback rollback = new Rollback()) {
            listenSocket =
                    new ListenSocket(SocketPath.configured(settings).or(options.access()::socket), options.access());
            rollback.add(listenSocket::close);
            rollback.add(this::closeSpare);
            spare = SeqpacketSocket.create();
            loop = new EpollLoop("proxy-accept");
            rollback.add(loop::close);
            listenSocket.createIfMissing().ifPresent(this::listenOn);
            loop.schedulePeriodic(CHECK_MILLIS, () -> {
                restoreSpare();
                restoreSocket();
            });
            rollback.commit();
        }
    }

    public Path socket() {
        return listenSocket.path();
    }

    /** Disconnects the clients, and returns when all their resources are freed. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            loop.close();
            listenSocket.unlink();
            Objects.requireNonNull(listener).close();
            closeSpare();
            List<ClientSession> all = sessions.all();
            all.forEach(session -> session.disconnect("the proxy is stopping"));
            all.forEach(ClientSession::awaitEnd);
            listenSocket.close();
        }
    }

    private void listenOn(FileDescriptor socket) {
        try (Rollback rollback = new Rollback()) {
            rollback.add(socket::close);
            rollback.add(listenSocket::unlink);
            SeqpacketListener next =
                    new SeqpacketListener(socket, loop, new Object(), this::startSession, shortage -> closeSpare());
            rollback.commit();
            if (listener != null) {
                listener.close();
            }
            listener = next;
        }
    }

    /** Creates the socket file again if it has been removed. The clients that are connected need no file. */
    private void restoreSocket() {
        try {
            listenSocket.createIfMissing().ifPresent(socket -> {
                listenOn(socket);
                context.log().accept("the socket file " + socket() + " was removed, and has been created again");
            });
            lastTrouble = "";
        } catch (DatException e) {
            String trouble = "the socket file " + socket()
                    + " or its lock file was removed, and cannot be created again for now: " + e.getMessage();
            if (!trouble.equals(lastTrouble)) {
                lastTrouble = trouble;
                context.log().accept(trouble);
            }
        }
    }

    private void startSession(FileDescriptor connection) {
        SeqpacketSocket socket = new SeqpacketSocket(connection, Codec.MAX_BYTES);
        try {
            SeqpacketSocket.Credentials peer = socket.peer();
            sessions.requireRoomForSession(peer.user());
            ClientSession session = new ClientSession(context, sessions, socket, peer);
            sessions.add(session);
            session.start();
        } catch (DatException e) {
            context.log().accept("rejected a connection: " + e.getMessage());
            socket.send(Codec.encode(new Refused(e.type(), "in the proxy, " + e.getMessage())), null);
            socket.close();
        }
        restoreSpare();
    }

    private void closeSpare() {
        if (spare != null) {
            spare.close();
            spare = null;
        }
    }

    private void restoreSpare() {
        try {
            if (spare == null) {
                spare = SeqpacketSocket.create();
            }
        } catch (DatException stillShort) {
            // The next connection or the next check tries again.
        }
    }
}
