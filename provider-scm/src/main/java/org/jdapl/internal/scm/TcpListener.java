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

/** The listening socket of one qualifier, and the callers whose requests have not yet come whole. */
final class TcpListener implements ConnectionManager.Listener {
    /** A further caller takes the place of the one that has been silent for longest. */
    static final int MAX_SILENT_CALLERS = 512;

    /** The kernel lowers this to its own limit. */
    private static final int BACKLOG = 4096;

    private static final int CALLERS_PER_TURN = 16;
    private static final long RETRY_MILLIS = 100;
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    private final ScmContext site;
    private final long qualifier;
    private final Consumer<CmRequest> requests;
    private final ServerSocketChannel socket;
    private final Set<PassiveScmConnection> silent = new LinkedHashSet<>();
    private boolean failing;

    TcpListener(ScmContext site, InetSocketAddress address, long qualifier, Consumer<CmRequest> requests) {
        this.site = site;
        this.qualifier = qualifier;
        this.requests = requests;
        try (Rollback rollback = new Rollback()) {
            socket = ServerSocketChannel.open(StandardProtocolFamily.INET);
            rollback.add(() -> site.watcher().discard(socket));
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            socket.bind(address, BACKLOG).configureBlocking(false);
            awaitCallers();
            rollback.commit();
        } catch (BindException e) {
            throw explain(e, address, qualifier);
        } catch (IOException e) {
            throw ScmConnectionManager.noSocket("listen on qualifier " + qualifier, e);
        }
    }

    long qualifier() {
        return qualifier;
    }

    /** Hears that a caller is silent no more. */
    void forget(PassiveScmConnection caller) {
        silent.remove(caller);
    }

    void deliver(PassiveScmConnection request) {
        if (socket.isOpen()) {
            requests.accept(request);
        } else {
            request.refuse();
        }
    }

    @Override
    public void close() {
        site.watcher().discard(socket);
        site.watcher().sweep();
    }

    /** The JDK has one exception for three errors, whose texts follow the locale. */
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

    private void awaitCallers() throws IOException {
        site.watcher().await(socket, SelectionKey.OP_ACCEPT, this::takeCallers);
    }

    private void takeCallers() {
        if (!socket.isOpen()) {
            return;
        }
        try {
            for (int i = 0; i < CALLERS_PER_TURN && socket.isOpen(); i++) {
                SocketChannel caller = socket.accept();
                if (caller == null) {
                    break;
                }
                failing = false;
                greet(caller);
            }
            if (socket.isOpen()) {
                awaitCallers();
            }
        } catch (IOException e) {
            backOff(e);
        }
    }

    private void greet(SocketChannel caller) throws IOException {
        TcpStream stream = new TcpStream(site.watcher(), caller);
        PassiveScmConnection session = new PassiveScmConnection(
                site, stream, this, stream.local(), IaAddress.of(stream.remote().getAddress()));
        silent.add(session);
        Log.runLoggingFailure(session::start);
        if (silent.size() > MAX_SILENT_CALLERS) {
            silent.iterator().next().evict();
        }
    }

    /** The process is out of descriptors, most likely. Callers wait in the kernel meanwhile. */
    private void backOff(IOException failure) {
        if (!failing) {
            failing = true;
            site.context().log().warn("qualifier " + qualifier + " cannot take callers for now: " + failure);
        }
        silent.stream().findFirst().ifPresent(PassiveScmConnection::evict);
        site.after(RETRY_MILLIS, this::takeCallers);
    }
}
