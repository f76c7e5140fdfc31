package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Rollback;

/** The listening socket of one qualifier, and the pending connections, whose REQs have not yet arrived in full. */
final class TcpListener implements ConnectionManager.Listener, PassiveScmConnection.Acceptor {
    /** The most pending connections. A further connection evicts the oldest. */
    static final int MAX_PENDING = 512;

    /** The kernel lowers this value to its own limit. */
    private static final int BACKLOG = 4096;

    private static final int ACCEPTS_PER_TASK = 16;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    private final ScmContext context;
    private final long qualifier;
    private final Consumer<CmRequest> requests;
    private final ServerSocketChannel socket;
    private final Set<PassiveScmConnection> pending = new LinkedHashSet<>();
    private boolean failing;

    TcpListener(ScmContext context, InetSocketAddress address, long qualifier, Consumer<CmRequest> requests) {
        this.context = context;
        this.qualifier = qualifier;
        this.requests = requests;
        try (Rollback rollback = new Rollback()) {
            socket = ServerSocketChannel.open(StandardProtocolFamily.INET);
            rollback.add(() -> context.selectorLoop().discard(socket));
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            socket.bind(address, BACKLOG).configureBlocking(false);
            awaitConnections();
            rollback.commit();
        } catch (BindException e) {
            throw explain(e, address, qualifier);
        } catch (IOException e) {
            throw TcpStream.noSocket("listen on qualifier " + qualifier, e);
        }
    }

    @Override
    public void requestArrived(PassiveScmConnection connection) {
        assert context.holdsControlLock();
        pending.remove(connection);
        if (socket.isOpen()) {
            requests.accept(connection);
        } else {
            connection.refuse();
        }
    }

    @Override
    public void setUpFailed(PassiveScmConnection connection) {
        assert context.holdsControlLock();
        pending.remove(connection);
    }

    @Override
    public void close() {
        assert context.holdsControlLock();
        context.selectorLoop().discard(socket);
        // The port must be free for another listener when this method returns.
        context.selectorLoop().awaitDiscarded();
    }

    /** The JDK throws the same exception for three errors, and its text depends on the locale. */
    private static DatException explain(BindException failure, InetSocketAddress address, long qualifier) {
        String cause = Reasons.describe(failure);
        String subject = "the qualifier " + qualifier + " (TCP port " + address.getPort() + " of "
                + address.getAddress().getHostAddress() + ")";
        if (!cause.contains("in use")) {
            if (cause.contains("assign") || !LocalAddresses.has(address.getAddress())) {
                return new DatException(
                        ReturnType.INVALID_ADDRESS,
                        subject + " cannot be used, because this host does not have that address now; check that its"
                                + " network interface is up, or open the adapter again",
                        failure);
            }
            if (address.getPort() < FIRST_UNPRIVILEGED_PORT) {
                return new DatException(
                        ReturnType.INVALID_PARAMETER,
                        subject + " needs privileges (" + cause + "); choose one from 24 to 64535",
                        failure);
            }
        }
        return new DatException(ReturnType.CONN_QUAL_IN_USE, subject + " is in use on this host", failure);
    }

    private void awaitConnections() throws IOException {
        context.selectorLoop().await(socket, SelectionKey.OP_ACCEPT, this::acceptConnections);
    }

    private void acceptConnections() {
        assert context.holdsControlLock();
        if (!socket.isOpen()) {
            return;
        }
        try {
            for (int i = 0; i < ACCEPTS_PER_TASK && socket.isOpen(); i++) {
                SocketChannel accepted = socket.accept();
                if (accepted == null) {
                    break;
                }
                failing = false;
                startConnection(accepted);
            }
            if (socket.isOpen()) {
                awaitConnections();
            }
        } catch (IOException e) {
            backOff(e);
        }
    }

    private void startConnection(SocketChannel accepted) throws IOException {
        TcpStream stream = new TcpStream(context.selectorLoop(), accepted);
        PassiveScmConnection connection = new PassiveScmConnection(
                context,
                stream,
                this,
                qualifier,
                stream.local(),
                IaAddress.of(stream.remote().getAddress()));
        pending.add(connection);
        Log.runLoggingFailure(connection::start);
        if (pending.size() > MAX_PENDING) {
            pending.iterator().next().evict();
        }
    }

    /**
     * Retries a failed accept later. The process is most likely out of descriptors, and peers wait in the backlog
     * meanwhile.
     */
    private void backOff(IOException failure) {
        if (!failing) {
            failing = true;
            context.log().warn("qualifier " + qualifier + " cannot accept connections for now: " + failure);
        }
        pending.stream().findFirst().ifPresent(PassiveScmConnection::evict);
        context.scheduler().schedule(RETRY_NANOS, this::acceptConnections);
    }
}
