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
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jdapl.internal.common.handshake.DatagramSocket;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jdapl.internal.common.handshake.Op;
import org.jdapl.internal.common.handshake.QueuePairAddress;
import org.jdapl.internal.common.handshake.QueuePairSocket;
import org.jdapl.internal.common.handshake.Reasons;
import org.jdapl.internal.common.handshake.ThisHost;
import org.jdapl.internal.common.os.Undo;

/** The handshake over unreliable datagrams: it resolves addresses, and hands each message to its exchange. */
final class DatagramHandshake implements Handshake {
    private static final int PORT_MASK = 0xffff;

    private final Format format;
    private final Optional<QualifierDirectory> directory;
    private final DatagramSocket socket;
    private final Station station;
    private final PassiveSide passive;
    private final ActiveSide active;

    /** Opens the socket, which hands datagrams to the receiver from the scheduler. */
    interface SocketOpener {
        DatagramSocket open(int depth, Consumer<byte[]> receiver);
    }

    /**
     * Opens a handshake on any socket.
     *
     * @param clock the scheduler's, in nanoseconds
     */
    DatagramHandshake(HandshakeContext context, Format format, SocketOpener sockets, LongSupplier clock) {
        this.format = format;
        directory = context.device().directory();
        Tuning tuning = Tuning.of(context.settings(), context.device().attributes());
        try (Undo undo = new Undo()) {
            socket = sockets.open(tuning.queueDepth(), this::receive);
            undo.add(socket::close);
            station = new Station(context, tuning, format, socket);
            undo.commit();
        }
        passive = new PassiveSide(station, clock);
        active = new ActiveSide(station, passive);
    }

    /** Opens a handshake on a UD queue pair of the adapter's device. */
    static Handshake open(HandshakeContext context, Format format) {
        return new DatagramHandshake(
                context,
                format,
                (depth, receiver) ->
                        new QueuePairSocket(context, format.queueKey(), format.maxMessageBytes(), depth, receiver),
                System::nanoTime);
    }

    static HandshakeAttributes describe(Format format, DeviceAttributes device) {
        Set<Capability> capabilities = EnumSet.of(Capability.EXACT_PRIVATE_DATA, Capability.DATAGRAM_CONNECT);
        if (device.identity().oneHost()) {
            capabilities.add(Capability.HOST_ADDRESSING);
        }
        return new HandshakeAttributes(format.name(), format.maxPrivateData(), capabilities);
    }

    @Override
    public long retries() {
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
    public Listener listen(long qualifier, Consumer<IncomingRequest> requests) {
        int port = portOf(qualifier);
        Listener listener = passive.listen(port, qualifier, requests);
        if (directory.isEmpty()) {
            return listener;
        }
        try (Undo undo = new Undo()) {
            undo.add(listener::close);
            QualifierDirectory.Claim claim = directory.get().claim(port, address());
            undo.commit();
            return () -> {
                listener.close();
                claim.release();
            };
        }
    }

    @Override
    public Connection connect(ConnectionOwner owner, IaAddress address, long qualifier, byte[] privateData) {
        int port = portOf(qualifier);
        byte[] data = privateData.clone();
        Function<IaAddress, Connection> connector = adapter -> active.connect(
                owner, Party.of(QueuePairAddress.of(adapter), port, Party.NO_ID), address, qualifier, data);
        if (address.isFabric()) {
            return connector.apply(address);
        }
        HostLookUp lookUp = new HostLookUp(owner, format, Reasons.peer(address, qualifier), connector);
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
        exchanges().forEach(Exchange::retire);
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
        if (!ThisHost.has(host.host())) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    host + " is not an address of this host, and this device reaches no other; use localhost or "
                            + fabricAddress + ", or the entry of an RDMA adapter to reach another host");
        }
        return directory.get();
    }

    /** Returns a copy, since exchanges leave their tables as they end. */
    private List<Exchange> exchanges() {
        List<Exchange> all = new ArrayList<>(active.exchanges());
        all.addAll(passive.exchanges());
        return all;
    }

    private void receive(byte[] datagram) {
        station.read(datagram).ifPresent(this::dispatch);
    }

    private void dispatch(Message message) {
        if (message.op() == Op.REQ) {
            passive.request(message);
            return;
        }
        passive.find(message)
                .or(() -> active.find(message))
                .ifPresentOrElse(exchange -> exchange.receive(message), () -> answerStray(message));
    }

    /** Spares the peer its retries for a connection that this side has forgotten. */
    private void answerStray(Message message) {
        if (message.op() == Op.DREQ) {
            station.answer(message, Op.DREP, message.destination().id(), Message.NO_DATA);
        } else if (message.op() == Op.REP) {
            // A resolution is forgotten as soon as it has succeeded, and its RTU may have been lost.
            Op answer = message.source().type() == ServiceType.DATAGRAM ? Op.RTU : Op.REJ_CM;
            station.answer(message, answer, message.destination().id(), Message.NO_DATA);
        }
    }
}
