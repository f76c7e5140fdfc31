package org.jdapl.internal.proxy.client.rpc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.AgentRunner;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices;
import org.jdapl.internal.proxy.wire.Notices.Dismissed;
import org.jdapl.internal.proxy.wire.Replies;
import org.jdapl.internal.proxy.wire.Replies.Refused;
import org.jdapl.internal.proxy.wire.SocketPath;
import org.jspecify.annotations.Nullable;

/** A client's socket to the proxy. Until {@link #start} gives it a reader thread, each caller reads its own reply. */
public final class ProxyRpcClient implements ProxyRpc, AutoCloseable {
    private static final Codec CODEC = new Codec(Replies.class, Notices.class);

    private final Path path;
    private final SeqpacketSocket socket;
    private final Log log;
    private final int timeoutMillis;

    /** Held from a request until its reply, since the protocol allows only one outstanding request. */
    private final Object callLock = new Object();

    private final Map<Class<?>, Consumer<Record>> handlers = new ConcurrentHashMap<>();
    private volatile @Nullable AgentRunner reader;
    private volatile @Nullable String lossReason;
    private volatile boolean closed;

    @GuardedBy("this")
    private @Nullable Envelope reply;

    public ProxyRpcClient(Settings settings, Log log) {
        this(SocketPath.configured(settings), settings, log);
    }

    public ProxyRpcClient(Optional<Path> configured, Settings settings, Log log) {
        this.log = log;
        timeoutMillis = settings.number(Setting.JDAPL_PROXY_TIMEOUT_MS);
        path = configured.orElseGet(ProxyRpcClient::defaultPath);
        try (Rollback rollback = new Rollback()) {
            FileDescriptor descriptor = SeqpacketSocket.create();
            rollback.add(descriptor::close);
            int errno = SeqpacketSocket.connect(descriptor, SocketPath.address(path));
            if (errno != 0) {
                throw unreachable(errno);
            }
            socket = new SeqpacketSocket(descriptor, Codec.MAX_BYTES);
            // The default directory is under /tmp, where any user could have created it.
            if (configured.isEmpty()
                    && !path.equals(SocketPath.SYSTEM)
                    && socket.peer().user() != Libc.get().geteuid()) {
                throw new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        "the proxy at " + path + " is another user's; to trust it, name it in " + SocketPath.SETTING);
            }
            rollback.commit();
        }
    }

    /** Prefers this user's proxy to the system's, unless its socket file is left over from a killed proxy. */
    private static Path defaultPath() {
        Path own = SocketPath.userDefault();
        boolean ownRuns = Files.exists(own) && !SeqpacketSocket.isDead(SocketPath.address(own));
        return ownRuns || !Files.exists(SocketPath.SYSTEM.getParent()) ? own : SocketPath.SYSTEM;
    }

    public Path path() {
        return path;
    }

    /** Sets the handler for a kind of notice. The handler runs on the thread that reads, so it must send no request. */
    public <N extends Record> void on(Class<N> kind, Consumer<N> handler) {
        handlers.put(kind, notice -> handler.accept(kind.cast(notice)));
    }

    /**
     * Starts the reader thread.
     *
     * @param onLoss is told on that thread why the connection has ended, unless {@link #close} ended it
     */
    public void start(Consumer<String> onLoss) {
        AgentRunner runner = new AgentRunner("proxy-notices", () -> readOrReportLoss(onLoss), socket::shutdown);
        reader = runner;
        runner.start();
    }

    @Override
    public boolean isLost() {
        return lossReason != null;
    }

    @Override
    public Envelope exchange(Record request, @Nullable FileDescriptor file) {
        Envelope answer;
        synchronized (callLock) {
            int errno = isLost() ? 0 : socket.send(Codec.encode(request), file);
            // If the proxy has hung up, its last message gives the reason and has yet to be read.
            if (errno != 0 && errno != Errno.EPIPE && errno != Errno.ECONNRESET) {
                throw Errno.failure(errno, "send to the proxy at " + path);
            }
            answer = awaitReply();
        }
        if (answer.message() instanceof Refused failure) {
            throw new DatException(failure.type(), failure.reason());
        }
        return answer;
    }

    @Override
    public void callQuietly(Record request) {
        try {
            exchange(request, null).close();
        } catch (DatException e) {
            // A lost proxy has already freed all of this client's objects.
            if (!isLost()) {
                log.warn("the proxy refused " + request + ": " + e.getMessage());
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        markLost("this adapter has closed its connection to the proxy at " + path);
        AgentRunner runner = reader;
        if (runner != null) {
            runner.stop();
        }
        socket.close();
    }

    @GuardedBy("callLock")
    private synchronized Envelope awaitReply() {
        Backoff.assertMaySleep();
        long start = System.nanoTime();
        boolean interrupted = false;
        while (reply == null && !isLost()) {
            int remaining = (int) (timeoutMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
            if (remaining <= 0) {
                markLost("the proxy at " + path + " has not answered for " + timeoutMillis + " ms");
            } else if (reader == null) {
                socket.awaitInput(remaining);
                readOne();
            } else {
                try {
                    wait(remaining);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        Envelope answer = reply;
        reply = null;
        if (answer == null) {
            throw new DatException(ReturnType.ABORT, Objects.requireNonNull(lossReason));
        }
        return answer;
    }

    private void readOrReportLoss(Consumer<String> onLoss) {
        String reason = lossReason;
        if (reason == null) {
            socket.awaitInput(-1);
            readOne();
        } else {
            Objects.requireNonNull(reader).requestStop();
            if (!closed) {
                onLoss.accept(reason);
            }
        }
    }

    private void readOne() {
        SeqpacketSocket.Packet packet = socket.receive();
        if (packet == null) {
            if (socket.hasEnded()) {
                markLost("the proxy at " + path
                        + " is gone; close the adapter, and open it again once the proxy is back");
            }
            return;
        }
        Envelope envelope;
        try {
            envelope = Envelope.open(packet, CODEC);
        } catch (DatException e) {
            markLost("protocol error from the proxy at " + path + ": " + e.getMessage());
            return;
        }
        Record message = envelope.message();
        if (message.getClass().getEnclosingClass() == Replies.class) {
            deliver(envelope);
        } else if (message instanceof Dismissed notice) {
            markLost("the proxy at " + path + " has disconnected this client: " + notice.reason());
        } else {
            handlers.getOrDefault(message.getClass(), unwanted -> {}).accept(message);
        }
    }

    private synchronized void deliver(Envelope answer) {
        if (isLost()) {
            answer.close();
        } else {
            reply = answer;
            notifyAll();
        }
    }

    private synchronized void markLost(String reason) {
        if (lossReason == null) {
            lossReason = reason;
            socket.shutdown();
            notifyAll();
        }
    }

    private DatException unreachable(int errno) {
        return switch (errno) {
            case Errno.ENOENT, Errno.ECONNREFUSED ->
                new DatException(
                        ReturnType.PROVIDER_NOT_FOUND,
                        "no proxy is running at " + path + "; start one with 'jdapl proxy', or set "
                                + SocketPath.SETTING + " to the socket of one that runs");
            case Errno.EACCES ->
                new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        "this user may not use the proxy at " + path
                                + "; its operator can allow that with socket_mode and socket_group in mpxyd.conf");
            default -> Errno.failure(errno, "reach the proxy at " + path);
        };
    }
}
