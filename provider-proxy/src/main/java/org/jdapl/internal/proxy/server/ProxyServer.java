package org.jdapl.internal.proxy.server;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.ProcessQuota;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Replies.Refused;
import org.jdapl.internal.proxy.wire.SocketPath;

/** A running proxy. */
public final class ProxyServer implements AutoCloseable {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** A user's connections beyond its clients, such as those that ask for the status. */
    private static final int SPARE_CALLERS = 64;

    public final ProxyOptions options;
    public final Settings settings;
    final Consumer<String> journal;
    final ProcessQuota budget;

    private final ListenSocket door;
    private final EpollLoop poller;
    private final Set<ClientSession> sessions = ConcurrentHashMap.newKeySet();
    private final Set<ClientSession> clients = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();

    /**
     * Starts to serve.
     *
     * @param journal hears, on any thread, of clients that come and go. Its lines hold text that they chose
     */
    public ProxyServer(ProxyOptions options, Consumer<String> journal) {
        NativeLibraries.requireNativeCalls();
        this.options = options;
        this.journal = journal;
        budget = ProcessQuota.ofThisProcess();
        settings = Settings.current().withDefaults(options.settings());
        try (Rollback rollback = new Rollback()) {
            door = new ListenSocket(SocketPath.chosen(settings).or(options.access()::socket), options.access());
            rollback.add(door::close);
            poller = new EpollLoop("proxy-door");
            rollback.add(poller::close);
            poller.add(door.socket.number(), this::admitOne);
            rollback.commit();
        }
    }

    public Path socket() {
        return door.path;
    }

    /** Dismisses the clients, and returns when all that they held is freed. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            poller.close();
            List<ClientSession> all = List.copyOf(sessions);
            all.forEach(session -> session.dismiss("it is stopping"));
            all.forEach(ClientSession::awaitEnd);
            door.close();
        }
    }

    List<ClientReport> reports() {
        return sessions.stream()
                .flatMap(session -> session.report().stream())
                .sorted(Comparator.comparingInt(ClientReport::process))
                .toList();
    }

    /** Counts a session among its user's clients, if there is room, and returns what takes that back. */
    synchronized Runnable enrol(ClientSession session) {
        if (count(clients, session.caller) >= options.caps().clients()) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "the proxy already serves " + options.caps().clients()
                            + " clients of this user; close some adapters, or raise max_clients in mpxyd.conf");
        }
        clients.add(session);
        return () -> clients.remove(session);
    }

    void forget(ClientSession session) {
        clients.remove(session);
        sessions.remove(session);
    }

    private static long count(Set<ClientSession> among, SeqpacketSocket.Credentials caller) {
        return among.stream()
                .filter(other -> other.caller.user() == caller.user())
                .count();
    }

    private void admitOne() {
        int fd = SeqpacketSocket.accept(door.socket);
        if (fd < 0) {
            // If descriptors have run out the caller stays queued, and epoll would report it again at once.
            LockSupport.parkNanos(RETRY_NANOS);
            return;
        }
        SeqpacketSocket socket = new SeqpacketSocket(new FileDescriptor(fd), Codec.MAX_BYTES);
        try {
            SeqpacketSocket.Credentials caller = socket.peer();
            if (count(sessions, caller) >= (long) options.caps().clients() + SPARE_CALLERS) {
                throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "this user has too many connections");
            }
            ClientSession session = new ClientSession(this, socket, caller);
            sessions.add(session);
            session.start();
        } catch (DatException e) {
            journal.accept("turned a caller away: " + e.getMessage());
            socket.send(Codec.encode(new Refused(e.type(), "in the proxy, " + e.getMessage())), null);
            socket.close();
        }
    }
}
