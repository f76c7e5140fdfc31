package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.os.Rollback;

/**
 * The host-wide qualifiers. Each qualifier in use is a listening socket, which sends its holder's address to every
 * client.
 */
public final class ScifQualifierDirectory implements QualifierDirectory {
    /** A process that runs holds the directory's lock for microseconds. */
    private static final int LOCK_TIMEOUT_SECONDS = 2;

    private static final int LONGEST_LOCK_RETRY_MILLIS = 20;

    private final ScifContext context;
    private final SocketNamespace namespace;

    /** The sockets of the look-ups that have not been answered. */
    @GuardedBy("context")
    private final Set<ControlSocket> lookUps = new HashSet<>();

    public ScifQualifierDirectory(ScifContext context, SocketNamespace namespace) {
        this.context = context;
        this.namespace = namespace;
    }

    @Override
    public Claim claim(int port, IaAddress address) {
        PortClaim claim = new PortClaim(port, address);
        if (claim.tryListen()) {
            claim.bound.complete(null);
        } else {
            context.timer().repeat(1, LONGEST_LOCK_RETRY_MILLIS, claim::retry);
        }
        return claim;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome.
    public CompletableFuture<Optional<IaAddress>> lookUp(int port) {
        ControlSocket socket = namespace.connect(SocketNamespace.qualifierName(port));
        if (socket == null) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        CompletableFuture<Optional<IaAddress>> answer = new CompletableFuture<>();
        synchronized (context) {
            try (Rollback rollback = new Rollback()) {
                rollback.add(socket::close);
                context.loop().add(socket.number(), () -> readAnswer(port, socket, answer));
                lookUps.add(socket);
                rollback.commit();
            }
        }
        answer.whenComplete((holder, error) -> drop(socket));
        return answer;
    }

    @Override
    public String describe() {
        return namespace.describe();
    }

    public void close() {
        synchronized (context) {
            List.copyOf(lookUps).forEach(this::drop);
        }
    }

    private void readAnswer(int port, ControlSocket socket, CompletableFuture<Optional<IaAddress>> answer) {
        Optional<ControlMessage> message;
        synchronized (context) {
            if (!lookUps.contains(socket)) {
                return;
            }
            try (ControlSocket.Packet packet = socket.peek()) {
                if (packet == null && !socket.hasEnded()) {
                    return;
                }
                message = Optional.ofNullable(packet).map(ControlSocket.Packet::message);
            }
            drop(socket);
        }
        try {
            message.ifPresent(ControlMessage::requireOurVersion);
            answer.complete(message.map(ControlMessage::holderAddress).filter(IaAddress::isFabric));
        } catch (DatException e) {
            answer.completeExceptionally(new DatException(
                    e.type(),
                    "the process that holds the qualifier " + port + " sent an answer that cannot be used: "
                            + e.getMessage(),
                    e));
        }
    }

    private void drop(ControlSocket socket) {
        synchronized (context) {
            if (lookUps.remove(socket)) {
                context.loop().remove(socket.number());
                socket.close();
            }
        }
    }

    /** A claim has to wait only if a dead file has its name while another process holds the directory's lock. */
    private final class PortClaim implements Claim {
        private final int port;
        private final String name;
        private final NamedListener listener;
        private final CompletableFuture<Void> bound = new CompletableFuture<>();
        private final long start = System.nanoTime();

        @GuardedBy("context")
        private boolean released;

        PortClaim(int port, IaAddress address) {
            this.port = port;
            name = SocketNamespace.qualifierName(port);
            listener = new NamedListener(
                    context,
                    namespace,
                    name,
                    client -> {
                        client.send(ControlMessage.holder(address));
                        client.close();
                    },
                    shortage -> {});
        }

        @Override
        public CompletableFuture<Void> bound() {
            return bound;
        }

        @Override
        public void release() {
            synchronized (context) {
                released = true;
                listener.close();
            }
            if (!bound.isDone()) {
                bound.completeExceptionally(new DatException(
                        ReturnType.INVALID_HANDLE, "the listener on the qualifier " + port + " was closed"));
            }
        }

        /** Returns false if the directory's lock is in the way. */
        private boolean tryListen() {
            synchronized (context) {
                if (released || listener.tryListen()) {
                    return true;
                }
                if (!namespace.removeIfDead(name)) {
                    return false;
                }
                if (listener.tryListen()) {
                    return true;
                }
            }
            throw new DatException(
                    ReturnType.CONN_QUAL_IN_USE,
                    "the qualifier " + port + " is in use by another listener on this host");
        }

        private boolean retry() {
            try {
                if (tryListen()) {
                    bound.complete(null);
                } else if (System.nanoTime() - start >= TimeUnit.SECONDS.toNanos(LOCK_TIMEOUT_SECONDS)) {
                    throw new DatException(
                            ReturnType.CONN_QUAL_IN_USE,
                            "the qualifier " + port + " is taken by the socket file " + name + " "
                                    + namespace.describe() + ". No one listens on that file, but it cannot be removed,"
                                    + " because another process has held the directory's lock (flock) for "
                                    + LOCK_TIMEOUT_SECONDS + " s");
                }
            } catch (DatException e) {
                bound.completeExceptionally(e);
            }
            return bound.isDone();
        }
    }
}
