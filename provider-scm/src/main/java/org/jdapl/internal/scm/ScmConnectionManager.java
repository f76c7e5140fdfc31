package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.util.HashSet;
import java.util.List;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.cm.Reasons;

/** The handshake of C's scm provider, on any device. All of its state belongs to the control lock. */
final class ScmConnectionManager implements ConnectionManager {
    private final ScmAddressing home;
    private final ScmContext site;

    ScmConnectionManager(CmContext context) {
        home = ScmAddressing.of(
                context.settings(), context.device().directory().isPresent(), ScmAddressing::interfaces);
        Negotiation negotiation =
                Negotiation.of(context.settings(), context.device().attributes());
        try {
            site = new ScmContext(context, negotiation, new SelectorLoop(context.scheduler()), new HashSet<>());
        } catch (IOException e) {
            throw noSocket("watch sockets", e);
        }
    }

    static DatException noSocket(String action, IOException failure) {
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "cannot " + action + ": " + Reasons.describe(failure)
                        + ". Each scm connection keeps a descriptor; see their limit with ulimit -n",
                failure);
    }

    @Override
    public IaAddress address() {
        return home.address();
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        return new TcpListener(site, home.listener(qualifier), qualifier, requests);
    }

    @Override
    public CmConnection connect(CmEndpoint owner, IaAddress address, long qualifier, byte[] privateData) {
        InetSocketAddress target = home.target(address, qualifier);
        String peerName = Reasons.peer(address, qualifier);
        TcpStream stream;
        try {
            stream = new TcpStream(site.watcher(), SocketChannel.open(StandardProtocolFamily.INET));
        } catch (IOException e) {
            throw noSocket("connect to " + peerName, e);
        }
        ActiveScmConnection session = new ActiveScmConnection(site, stream, peerName, owner, privateData.clone());
        session.start(target);
        return session;
    }

    @Override
    public void close() {
        List.copyOf(site.sessions()).forEach(ScmConnection::retire);
        site.watcher().close();
    }
}
