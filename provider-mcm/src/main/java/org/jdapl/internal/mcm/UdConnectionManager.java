package org.jdapl.internal.mcm;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.common.cm.wire.UdSocket;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** The handshake over unreliable datagrams: it resolves addresses, and hands each message to its exchange. */
final class UdConnectionManager implements ConnectionManager {
    private static final int PORT_MASK = 0xffff;

    private final CmCodec format;
    private final Optional<QualifierDirectory> directory;
    private final CmSocket socket;
    private final UdCmContext station;
    private final PassiveConnections passive;
    private final ActiveConnections active;

    /** Opens the socket, which hands datagrams to the receiver from the scheduler. */
    interface SocketOpener {
        CmSocket open(int depth, Consumer<byte[]> receiver);
    }

    /**
     * Opens a handshake on any socket.
     *
     * @param clock the scheduler's, in nanoseconds
     */
    UdConnectionManager(CmContext context, CmCodec format, SocketOpener sockets, LongSupplier clock) {
        this.format = format;
        directory = context.device().directory();
        UdCmSettings tuning =
                UdCmSettings.of(context.settings(), context.device().attributes());
        try (Rollback rollback = new Rollback()) {
            socket = sockets.open(tuning.queueDepth(), this::receive);
            rollback.add(socket::close);
            station = new UdCmContext(context, tuning, format, socket);
            rollback.commit();
        }
        passive = new PassiveConnections(station, clock);
        active = new ActiveConnections(station, passive);
    }

    /** Opens a handshake on a UD queue pair of the adapter's device. */
    static ConnectionManager open(CmContext context, CmCodec format) {
        return new UdConnectionManager(
                context,
                format,
                (depth, receiver) ->
                        new UdSocket(context, format.queueKey(), format.maxMessageBytes(), depth, receiver),
                System::nanoTime);
    }

    static CmAttributes describe(CmCodec format, DeviceAttributes device) {
        Set<Capability> capabilities = EnumSet.of(Capability.EXACT_PRIVATE_DATA, Capability.DATAGRAM_CONNECT);
        if (device.identity().oneHost()) {
            capabilities.add(Capability.HOST_ADDRESSING);
        }
        return new CmAttributes(format.name(), format.maxPrivateData(), capabilities);
    }

    @Override
    public long retransmissions() {
        return station.retries();
    }

    @Override
    public long duplicates() {
        return station.duplicates();
    }

    @Override
    public IaAddress address() {
        return format.address(station.address(), station.locality());
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        int port = portOf(qualifier);
        Listener listener = passive.listen(port, qualifier, requests);
        if (directory.isEmpty()) {
            return listener;
        }
        try (Rollback rollback = new Rollback()) {
            rollback.add(listener::close);
            QualifierDirectory.Claim claim = directory.get().claim(port, address());
            rollback.commit();
            return () -> {
                listener.close();
                claim.release();
            };
        }
    }

    @Override
    public CmConnection connect(CmEndpoint owner, IaAddress address, long qualifier, byte[] privateData) {
        int port = portOf(qualifier);
        byte[] data = privateData.clone();
        Function<IaAddress, CmConnection> connector = adapter -> active.connect(
                owner, CmPeer.of(QueuePairAddress.of(adapter), port, CmPeer.NO_ID), address, qualifier, data);
        if (address.isFabric()) {
            return connector.apply(address);
        }
        QualifierLookup lookUp = new QualifierLookup(owner, format, Reasons.peer(address, qualifier), connector);
        directoryFor(address).lookUp(port, holder -> station.scheduler().execute(() -> lookUp.found(holder)));
        return lookUp;
    }

    @Override
    public void peerLost(FabricAddress peer) {
        exchanges().forEach(exchange -> exchange.peerLost(peer));
        socket.forget(peer);
    }

    @Override
    public void close() {
        exchanges().forEach(UdCmConnection::retire);
        socket.close();
    }

    private int portOf(long qualifier) {
        int port = (int) (qualifier & PORT_MASK);
        if (port == 0 && !format.hasPortZero()) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the " + format.name() + " provider has no qualifier " + qualifier
                            + ": its low 16 bits must not all be 0");
        }
        return port;
    }

    private QualifierDirectory directoryFor(IaAddress host) {
        String fabricAddress = "the address of the listener's adapter, of the form ib:LID:QPN:GID:SCOPE";
        if (directory.isEmpty()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the " + format.name() + " provider cannot reach the IP address " + host + " on this device; use "
                            + fabricAddress + ", or an scm or cma entry");
        }
        if (!LocalAddresses.has(host.host())) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    host + " is not an address of this host, and this device reaches no other; use localhost or "
                            + fabricAddress + ", or the entry of an RDMA adapter to reach another host");
        }
        return directory.get();
    }

    /** Returns a copy, since exchanges leave their tables as they end. */
    private List<UdCmConnection> exchanges() {
        List<UdCmConnection> all = new ArrayList<>(active.exchanges());
        all.addAll(passive.exchanges());
        return all;
    }

    private void receive(byte[] datagram) {
        station.read(datagram).ifPresent(this::dispatch);
    }

    private void dispatch(UdCmMessage message) {
        if (message.op() == CmOp.REQ) {
            passive.request(message);
            return;
        }
        passive.find(message)
                .or(() -> active.find(message))
                .ifPresentOrElse(exchange -> exchange.receive(message), () -> answerStray(message));
    }

    /** Spares the peer its retries for a connection that this side has forgotten. */
    private void answerStray(UdCmMessage message) {
        if (message.op() == CmOp.DREQ) {
            station.answer(message, CmOp.DREP, message.destination().id(), UdCmMessage.NO_DATA);
        } else if (message.op() == CmOp.REP) {
            // A resolution is forgotten as soon as it has succeeded, and its RTU may have been lost.
            CmOp answer = message.source().type() == ServiceType.DATAGRAM ? CmOp.RTU : CmOp.REJ_CM;
            station.answer(message, answer, message.destination().id(), UdCmMessage.NO_DATA);
        }
    }
}
