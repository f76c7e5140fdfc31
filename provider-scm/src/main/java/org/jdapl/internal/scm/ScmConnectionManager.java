package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.HashSet;
import java.util.function.Consumer;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.SocketErrors;

/** The connection manager of C's scm provider, on any device. */
final class ScmConnectionManager implements ConnectionManager {

    private final ScmContext context;

    ScmConnectionManager(CmContext adapter) {
        assert adapter.scheduler().holdsControlLock();
        ScmAddressing addressing = ScmAddressing.of(
                adapter.settings(),
                adapter.device().directory().isPresent(),
                adapter.device().networkInterfaces(),
                HostAddress::all);
        Negotiation negotiation = Negotiation.of(adapter.settings(), adapter.device());
        try {
            context = new ScmContext(
                    adapter.device(),
                    addressing,
                    adapter.scheduler(),
                    adapter.log(),
                    negotiation,
                    new SelectorLoop(adapter.scheduler()),
                    new HashSet<>());
        } catch (IOException e) {
            throw SocketErrors.failure(e, "open a selector");
        }
    }

    @Override
    public IaAddress address() {
        assert context.holdsControlLock();
        return context.addressing().address();
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        assert context.holdsControlLock();
        return new TcpListener(context, context.addressing().listeners(qualifier), qualifier, requests);
    }

    @Override
    public CmConnection connect(CmEndpoint owner, IaAddress address, long qualifier, byte[] privateData) {
        assert context.holdsControlLock();
        InetSocketAddress target = context.addressing().target(address, qualifier);
        String peerName = Reasons.peer(address, qualifier);
        TcpStream stream;
        try {
            stream = new TcpStream(
                    context.selectorLoop(), SocketChannel.open(LocalAddresses.familyOf(target.getAddress())));
        } catch (IOException e) {
            throw SocketErrors.failure(e, "open a socket to " + peerName);
        }
        ActiveScmConnection connection =
                new ActiveScmConnection(context, stream, peerName, target, qualifier, owner, privateData.clone());
        connection.start();
        return connection;
    }

    @Override
    public void close() {
        assert context.holdsControlLock();
        context.close();
    }

    @Override
    public void free() {
        context.selectorLoop().close();
    }
}
