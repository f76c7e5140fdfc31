package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.SocketErrors;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.value.IpAddresses;

/** The listening sockets of one qualifier, and the pending connections, whose REQs have not yet arrived in full. */
final class TcpListener implements ConnectionManager.Listener, PassiveScmConnection.Acceptor {
    /** The most pending connections. A further connection evicts the oldest of the host that has the most. */
    static final int MAX_PENDING = 512;

    /** The kernel lowers this value to its own limit. */
    private static final int BACKLOG = 4096;

    private static final int ACCEPTS_PER_TASK = 16;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    private final ScmContext context;
    private final long qualifier;
    private final Consumer<CmRequest> requests;
    private final List<ServerSocketChannel> sockets = new ArrayList<>();

    /** The pending connections of each host that has any, the oldest first. */
    private final Map<IaAddress, Set<PassiveScmConnection>> pending = new HashMap<>();

    private int pendingCount;
    private boolean failing;
    private boolean open = true;
    private CompletableFuture<Void> closed = new CompletableFuture<>();

    /**
     * Starts to listen. An address other than the first is left out if this host no longer has it. So is an IPv6 address
     * after an IPv4 one if its port is in use, since a program that knows only IPv4 must not fail for that.
     */
    TcpListener(ScmContext context, List<InetSocketAddress> addresses, long qualifier, Consumer<CmRequest> requests) {
        this.context = context;
        this.qualifier = qualifier;
        this.requests = requests;
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::close);
            boolean givesIpv4 = addresses.get(0).getAddress() instanceof Inet4Address;
            addresses.forEach(address -> bind(address, givesIpv4 && address.getAddress() instanceof Inet6Address));
            // A socket that the selector does not know yet frees its port at once if a later bind fails.
            for (ServerSocketChannel socket : sockets) {
                awaitConnections(socket);
            }
            rollback.commit();
        } catch (IOException e) {
            throw SocketErrors.failure(e, "listen on qualifier " + qualifier);
        }
    }

    @Override
    public void requestArrived(PassiveScmConnection connection) {
        forget(connection);
        if (open) {
            requests.accept(connection);
        } else {
            connection.refuse();
        }
    }

    @Override
    public void setUpFailed(PassiveScmConnection connection) {
        forget(connection);
    }

    @Override
    public void close() {
        assert context.holdsControlLock();
        open = false;
        sockets.forEach(context.selectorLoop()::discard);
        allPending().forEach(connection -> connection.evict("the listener was closed"));
        closed = context.selectorLoop().discarded();
    }

    @Override
    public CompletableFuture<Void> closed() {
        return closed;
    }

    private void bind(InetSocketAddress address, boolean mayBeInUse) {
        try (Rollback rollback = new Rollback()) {
            ServerSocketChannel socket = ServerSocketChannel.open(LocalAddresses.familyOf(address.getAddress()));
            rollback.add(() -> context.selectorLoop().discard(socket));
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            socket.bind(address, BACKLOG).configureBlocking(false);
            sockets.add(socket);
            rollback.commit();
        } catch (IOException e) {
            if (mayBeInUse && SocketErrors.is(e, Errno.EADDRINUSE)) {
                context.log().warn(explain(e, address).getMessage() + ", so the listener skips that address");
            } else if (sockets.isEmpty() || !SocketErrors.is(e, SocketErrors.EADDRNOTAVAIL)) {
                throw explain(e, address);
            }
        }
    }

    private DatException explain(IOException failure, InetSocketAddress address) {
        String subject = "the qualifier " + qualifier + " (TCP port " + address.getPort() + " of "
                + IpAddresses.text(address.getAddress()) + ")";
        String cause = " (" + Reasons.describe(failure) + ")";
        if (SocketErrors.is(failure, SocketErrors.EADDRNOTAVAIL)) {
            return new DatException(
                    ReturnType.INVALID_ADDRESS,
                    subject + " cannot be used, because this host does not have that address now" + cause
                            + "; restore the address, or open the adapter again",
                    failure);
        }
        if (SocketErrors.is(failure, Errno.EACCES) && address.getPort() < FIRST_UNPRIVILEGED_PORT) {
            return new DatException(
                    ReturnType.INVALID_PARAMETER,
                    subject + " needs privileges" + cause + "; choose a qualifier from 24 to 64535",
                    failure);
        }
        // The JDK throws this exception for those two errors and for EADDRINUSE.
        if (failure instanceof BindException && !SocketErrors.is(failure, Errno.EACCES)) {
            return new DatException(ReturnType.CONN_QUAL_IN_USE, subject + " is in use on this host", failure);
        }
        return SocketErrors.failure(failure, "listen on " + subject);
    }

    private void awaitConnections(ServerSocketChannel socket) throws IOException {
        context.selectorLoop().await(socket, SelectionKey.OP_ACCEPT, () -> acceptConnections(socket));
    }

    private void acceptConnections(ServerSocketChannel socket) {
        assert context.holdsControlLock();
        int count = 0;
        try {
            for (; count < ACCEPTS_PER_TASK && open; count++) {
                SocketChannel accepted = socket.accept();
                if (accepted == null) {
                    break;
                }
                failing = false;
                startConnection(accepted);
            }
        } catch (IOException e) {
            // Without a free descriptor, accept fails even if no peer waits. Only the first call knows that one does.
            if (count == 0) {
                backOff(socket, e);
                return;
            }
        }
        resume(socket);
    }

    private void resume(ServerSocketChannel socket) {
        try {
            if (open) {
                awaitConnections(socket);
            }
        } catch (IOException e) {
            backOff(socket, e);
        }
    }

    private void startConnection(SocketChannel accepted) throws IOException {
        TcpStream stream = new TcpStream(context.selectorLoop(), accepted);
        IaAddress host = IaAddress.of(stream.remote().getAddress());
        PassiveScmConnection connection =
                new PassiveScmConnection(context, stream, this, qualifier, stream.local(), host);
        pending.computeIfAbsent(host, unused -> new LinkedHashSet<>()).add(connection);
        pendingCount++;
        Log.runLoggingFailure(connection::start);
        if (pendingCount > MAX_PENDING) {
            Collections.max(pending.values(), Comparator.comparingInt(Set::size))
                    .iterator()
                    .next()
                    .evict("the listener dropped the connection, because it had more than " + MAX_PENDING
                            + " pending connections");
        }
    }

    /**
     * Retries a failed accept later, while peers wait in the backlog. Connections that have stayed silent for all that
     * time give up their descriptors then.
     */
    private void backOff(ServerSocketChannel socket, IOException failure) {
        if (!failing) {
            failing = true;
            context.log()
                    .warn(SocketErrors.failure(failure, "accept connections on qualifier " + qualifier)
                                    .getMessage() + "; the listener will retry");
        }
        List<PassiveScmConnection> silent = allPending();
        context.scheduler().schedule(RETRY_NANOS, () -> {
            silent.forEach(
                    connection -> connection.evict("the listener dropped the connection to free a file descriptor"));
            resume(socket);
        });
    }

    private List<PassiveScmConnection> allPending() {
        return pending.values().stream().flatMap(Set::stream).toList();
    }

    private void forget(PassiveScmConnection connection) {
        assert context.holdsControlLock();
        Set<PassiveScmConnection> ofHost = pending.get(connection.remoteAddress());
        if (ofHost != null && ofHost.remove(connection)) {
            pendingCount--;
            if (ofHost.isEmpty()) {
                pending.remove(connection.remoteAddress());
            }
        }
    }
}
