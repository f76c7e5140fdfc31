package org.jdapl.internal.mcm;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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

/**
 * The connection manager over unreliable datagrams. It resolves addresses, and passes each message to its connection.
 */
final class UdConnectionManager implements ConnectionManager {
    private static final int PORT_MASK = 0xffff;

    private final CmCodec codec;
    private final Optional<QualifierDirectory> directory;
    private final CmSocket socket;
    private final UdCmContext context;
    private final PassiveConnections passive;
    private final ActiveConnections active;

    /** Opens the socket, which passes datagrams to the receiver in tasks of the scheduler. */
    interface SocketOpener {
        CmSocket open(int depth, Consumer<byte[]> receiver);
    }

    /**
     * Opens a CM on any socket.
     *
     * @param clock the scheduler's clock, in nanoseconds
     */
    UdConnectionManager(CmContext adapter, CmCodec codec, SocketOpener sockets, LongSupplier clock) {
        assert adapter.scheduler().holdsControlLock();
        this.codec = codec;
        directory = adapter.device().directory();
        UdCmSettings settings = UdCmSettings.of(adapter.settings(), adapter.device());
        try (Rollback rollback = new Rollback()) {
            socket = sockets.open(settings.queueDepth(), this::receive);
            rollback.add(socket::close);
            context = new UdCmContext(adapter, settings, codec, socket);
            rollback.commit();
        }
        passive = new PassiveConnections(context, clock);
        active = new ActiveConnections(context, passive::listensOn);
    }

    /** Opens a CM on a UD queue pair of the adapter's device. */
    static ConnectionManager open(CmContext adapter, CmCodec codec) {
        return new UdConnectionManager(
                adapter,
                codec,
                (depth, receiver) -> new UdSocket(adapter, codec.qKey(), codec.maxMessageBytes(), depth, receiver),
                System::nanoTime);
    }

    static CmAttributes describe(CmCodec codec, DeviceAttributes device) {
        if (!device.capabilities().contains(Capability.DATAGRAMS)) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    device.name() + " does not support datagrams, which ucm and mcm need to"
                            + " set up connections; use a dat.conf entry with scm or cma");
        }
        Set<Capability> capabilities = EnumSet.of(Capability.EXACT_PRIVATE_DATA, Capability.DATAGRAM_CONNECT);
        if (device.identity().oneHost()) {
            capabilities.add(Capability.HOST_ADDRESSING);
        }
        return new CmAttributes(codec.name(), codec.maxPrivateData(), capabilities);
    }

    @Override
    public long retransmissions() {
        assert context.holdsControlLock();
        return context.retransmissions();
    }

    @Override
    public long duplicates() {
        assert context.holdsControlLock();
        return context.duplicates();
    }

    @Override
    public IaAddress address() {
        assert context.holdsControlLock();
        return context.adapterOf(context.localPeer(context.address(), 0, CmPeer.NO_ID));
    }

    @Override
    public Listener listen(long qualifier, Consumer<CmRequest> requests) {
        assert context.holdsControlLock();
        int port = portOf(qualifier);
        Listener listener = passive.listen(port, qualifier, requests);
        if (directory.isEmpty()) {
            return listener;
        }
        try (Rollback rollback = new Rollback()) {
            rollback.add(listener::close);
            QualifierDirectory.Claim claim = directory.get().claim(port, address());
            rollback.commit();
            return new Listener() {
                @Override
                public CompletableFuture<Void> bound() {
                    return claim.bound();
                }

                @Override
                public void close() {
                    listener.close();
                    claim.release();
                }
            };
        }
    }

    @Override
    public CmConnection connect(CmEndpoint owner, IaAddress address, long qualifier, byte[] privateData) {
        assert context.holdsControlLock();
        int port = portOf(qualifier);
        byte[] data = privateData.clone();
        Function<IaAddress, CmConnection> connector =
                adapter -> active.connect(owner, adapter, port, address, qualifier, data);
        if (address.isFabric() && !codec.isForeign(address)) {
            return connector.apply(address);
        }
        QualifierLookup lookUp = new QualifierLookup(context.scheduler(), owner, codec, address, qualifier, connector);
        if (address.isFabric()) {
            lookUp.rejectAddress();
        } else {
            lookUp.start(directoryFor(address), port);
        }
        return lookUp;
    }

    @Override
    public void peerLost(FabricAddress peer, String reason) {
        assert context.holdsControlLock();
        String cause = reason.isEmpty() ? "the device has no contact with the peer's adapter" : reason;
        socket.afterDeliveriesFrom(peer, () -> {
            connections().forEach(connection -> connection.peerLost(peer, cause));
            socket.forget(peer);
        });
    }

    @Override
    public void close() {
        assert context.holdsControlLock();
        connections().forEach(UdCmConnection::close);
        socket.shutDown();
    }

    @Override
    public void free() {
        socket.close();
    }

    private int portOf(long qualifier) {
        int port = (int) (qualifier & PORT_MASK);
        if (port == 0 && !codec.hasPortZero()) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the " + codec.name() + " provider cannot use the qualifier " + qualifier
                            + ": the low 16 bits of a qualifier must not all be 0");
        }
        return port;
    }

    private QualifierDirectory directoryFor(IaAddress host) {
        String fabricAddress = "the address of the listener's adapter, of the form ib:LID:QPN:GID:SCOPE";
        if (directory.isEmpty()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the " + codec.name() + " provider cannot reach the IP address " + host + " on this device; use "
                            + fabricAddress + ", or an scm or cma entry");
        }
        if (!LocalAddresses.has(host.host())) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    host + " is not an address of this host, and this device"
                            + " cannot reach other hosts; use localhost or " + fabricAddress
                            + ", or the dat.conf entry of an RDMA adapter to reach another host");
        }
        return directory.get();
    }

    /** Returns a copy, because connections leave their tables as they end. */
    private List<UdCmConnection> connections() {
        List<UdCmConnection> all = new ArrayList<>(active.connections());
        all.addAll(passive.connections());
        return all;
    }

    private void receive(byte[] datagram) {
        assert context.holdsControlLock();
        context.read(datagram).ifPresent(this::dispatch);
    }

    private void dispatch(UdCmMessage message) {
        if (message.op() == CmOp.REQ) {
            passive.request(message);
            return;
        }
        passive.find(message)
                .or(() -> active.find(message))
                .ifPresentOrElse(connection -> connection.receive(message), () -> answerStray(message));
    }

    /** Answers a message for an unknown connection, so that the peer stops retransmitting it. */
    private void answerStray(UdCmMessage message) {
        if (message.op() == CmOp.DREQ) {
            context.answer(message, CmOp.DREP, message.destination().id(), UdCmMessage.NO_DATA);
        } else if (message.op() == CmOp.REP) {
            // A datagram endpoint's connection is forgotten once it is established, and its RTU may have been lost.
            CmOp answer = message.source().type() == ServiceType.DATAGRAM ? CmOp.RTU : CmOp.REJ_CM;
            context.answer(message, answer, message.destination().id(), UdCmMessage.NO_DATA);
        }
    }
}
