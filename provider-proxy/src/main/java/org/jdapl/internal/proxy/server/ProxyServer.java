package org.jdapl.internal.proxy.server;

import java.nio.file.Path;
import java.util.List;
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

/** A running proxy. It accepts connections, and starts a {@link ClientSession} for each. */
public final class ProxyServer implements AutoCloseable {
    private final ServerContext context;
    private final ClientSessions sessions;
    private final ListenSocket listenSocket;
    private final EpollLoop loop;
    private final SeqpacketListener listener;
    private final AtomicBoolean closed = new AtomicBoolean();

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
            loop = new EpollLoop("proxy-accept");
            rollback.add(loop::close);
            listener = new SeqpacketListener(listenSocket.descriptor(), loop, new Object(), this::startSession);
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
            listener.close();
            loop.close();
            List<ClientSession> all = sessions.all();
            all.forEach(session -> session.disconnect("the proxy is stopping"));
            all.forEach(ClientSession::awaitEnd);
            listenSocket.close();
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
    }
}
