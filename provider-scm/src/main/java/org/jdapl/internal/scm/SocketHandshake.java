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
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jdapl.internal.common.handshake.Negotiation;
import org.jdapl.internal.common.handshake.Reasons;

/** The handshake of C's scm provider, on any device. All of its state belongs to the control lock. */
final class SocketHandshake implements Handshake {
    private final Home home;
    private final Site site;

    SocketHandshake(HandshakeContext context) {
        home = Home.of(context.settings(), context.device().directory().isPresent(), Home::interfaces);
        Negotiation negotiation =
                Negotiation.of(context.settings(), context.device().attributes());
        try {
            site = new Site(context, negotiation, new Watcher(context.scheduler()), new HashSet<>());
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
    public Listener listen(long qualifier, Consumer<IncomingRequest> requests) {
        return new TcpListener(site, home.listener(qualifier), qualifier, requests);
    }

    @Override
    public Connection connect(ConnectionOwner owner, IaAddress address, long qualifier, byte[] privateData) {
        InetSocketAddress target = home.target(address, qualifier);
        String peerName = Reasons.peer(address, qualifier);
        Stream stream;
        try {
            stream = new Stream(site.watcher(), SocketChannel.open(StandardProtocolFamily.INET));
        } catch (IOException e) {
            throw noSocket("connect to " + peerName, e);
        }
        ActiveSession session = new ActiveSession(site, stream, peerName, owner, privateData.clone());
        session.start(target);
        return session;
    }

    @Override
    public void close() {
        List.copyOf(site.sessions()).forEach(Session::retire);
        site.watcher().close();
    }
}
