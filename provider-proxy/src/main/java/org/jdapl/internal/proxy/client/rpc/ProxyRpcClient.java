package org.jdapl.internal.proxy.client.rpc;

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
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices;
import org.jdapl.internal.proxy.wire.Notices.Dismissed;
import org.jdapl.internal.proxy.wire.Replies;
import org.jdapl.internal.proxy.wire.Replies.Refused;
import org.jdapl.internal.proxy.wire.SocketPath;
import org.jspecify.annotations.Nullable;

/** A client's socket to the proxy. Until it is started, each caller reads for itself. */
public final class ProxyRpcClient implements ProxyRpc, AutoCloseable {
    private static final Codec CODEC = new Codec(Replies.class, Notices.class);

    public final Path path;

    private final SeqpacketSocket socket;
    private final Log log;
    private final int patienceMillis;

    /** Held for the whole of a request. This object's own monitor guards the reply. */
    private final Object turn = new Object();

    private final Map<Class<?>, Consumer<Record>> handlers = new ConcurrentHashMap<>();
    private volatile @Nullable Thread reader;
    private volatile @Nullable String loss;
    private volatile boolean closed;
    private @Nullable Envelope reply;

    public ProxyRpcClient(Settings settings, Log log) {
        this(SocketPath.chosen(settings), settings, log);
    }

    public ProxyRpcClient(Optional<Path> chosen, Settings settings, Log log) {
        this.log = log;
        patienceMillis = settings.number(Setting.JDAPL_PROXY_TIMEOUT_MS);
        path = chosen.orElseGet(ProxyRpcClient::defaultPath);
        try (Rollback rollback = new Rollback()) {
            FileDescriptor descriptor = SeqpacketSocket.create();
            rollback.add(descriptor::close);
            int errno = SeqpacketSocket.connect(descriptor, SocketPath.address(path));
            if (errno != 0) {
                throw unreachable(errno);
            }
            socket = new SeqpacketSocket(descriptor, Codec.MAX_BYTES);
            // Anyone could have made this directory.
            if (chosen.isEmpty()
                    && !path.equals(SocketPath.SYSTEM)
                    && socket.peer().user() != Libc.get().geteuid()) {
                throw new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        "the proxy at " + path + " is another user's; to trust it, name it in " + SocketPath.SETTING);
            }
            rollback.commit();
        }
    }

    /** A socket that a killed proxy of this user has left must not hide the system's. */
    private static Path defaultPath() {
        Path own = SocketPath.own();
        boolean ownRuns = Files.exists(own) && !SeqpacketSocket.isDead(SocketPath.address(own));
        return ownRuns || !Files.exists(SocketPath.SYSTEM.getParent()) ? own : SocketPath.SYSTEM;
    }

    /** Sets what happens to a kind of notice, on the thread that reads. It must make no request. */
    public <N extends Record> void on(Class<N> kind, Consumer<N> handler) {
        handlers.put(kind, notice -> handler.accept(kind.cast(notice)));
    }

    /** Starts the thread that reads. It says at last why the proxy is lost, unless this was closed. */
    public void start(Consumer<String> lost) {
        Thread thread = Threads.daemon("proxy-notices", () -> {
            while (loss == null) {
                socket.awaitInput(-1);
                Log.runLoggingFailure(this::readOne);
            }
            if (!closed) {
                lost.accept(Objects.requireNonNull(loss));
            }
        });
        reader = thread;
        thread.start();
    }

    public boolean isLost() {
        return loss != null;
    }

    @Override
    public Envelope exchange(Record request, @Nullable FileDescriptor file) {
        Envelope answer;
        synchronized (turn) {
            int errno = isLost() ? 0 : socket.send(Codec.encode(request), file);
            // If the proxy has hung up, its last word is still to be read.
            if (errno != 0 && errno != Errno.EPIPE && errno != Errno.ECONNRESET) {
                throw Errno.failure(errno, "send to the proxy at " + path);
            }
            answer = awaitReply();
        }
        if (answer.message() instanceof Refused refusal) {
            throw new DatException(refusal.type(), refusal.reason());
        }
        return answer;
    }

    @Override
    public void tell(Record request) {
        try {
            exchange(request, null).close();
        } catch (DatException e) {
            // A proxy that is gone has let go of everything.
            if (!isLost()) {
                log.warn("the proxy refused " + request + ": " + e.getMessage());
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        lose("has been left by this adapter");
        Thread thread = reader;
        if (thread != null) {
            Threads.join(thread);
        }
        socket.close();
    }

    private synchronized Envelope awaitReply() {
        long start = System.nanoTime();
        boolean interrupted = false;
        while (reply == null && !isLost()) {
            int left = (int) (patienceMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
            if (left <= 0) {
                lose("has not answered for " + patienceMillis + " ms");
            } else if (reader == null) {
                socket.awaitInput(left);
                readOne();
            } else {
                try {
                    wait(left);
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
            throw new DatException(ReturnType.ABORT, Objects.requireNonNull(loss));
        }
        return answer;
    }

    private void readOne() {
        SeqpacketSocket.Packet packet = socket.receive();
        if (packet == null) {
            if (socket.hasEnded()) {
                lose("is gone; close the adapter, and open it again once the proxy is back");
            }
            return;
        }
        Envelope envelope;
        try {
            envelope = Envelope.open(packet, CODEC);
        } catch (DatException e) {
            lose("is of no use: " + e.getMessage());
            return;
        }
        Record message = envelope.message();
        if (message.getClass().getEnclosingClass() == Replies.class) {
            deliver(envelope);
        } else if (message instanceof Dismissed dismissal) {
            lose("has dismissed this client: " + dismissal.reason());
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

    private synchronized void lose(String why) {
        if (loss == null) {
            loss = "the proxy at " + path + " " + why;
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
