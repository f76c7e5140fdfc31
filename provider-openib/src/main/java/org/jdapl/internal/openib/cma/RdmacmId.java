package org.jdapl.internal.openib.cma;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.openib.ffi.LibRdmacm;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.RdmacmLibrary;
import org.jdapl.internal.openib.ffi.SocketAddresses;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.port.VerbsSettings;
import org.jdapl.internal.openib.queue.VerbsDeviceContext;
import org.jdapl.internal.openib.queue.VerbsQueuePair;

/** The {@link CmaId} that calls librdmacm. */
final class RdmacmId implements CmaId {
    /**
     * Selects the kernel's maximum. The backlog counts only unread requests, and a sender retransmits one that does not
     * fit.
     */
    private static final int DEFAULT_BACKLOG = 0;

    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    private final LibRdmacm library = RdmacmLibrary.get();
    private final RdmacmChannel channel;
    private final long address;
    private final VerbsDeviceContext device;
    private final IaAddress local;
    private final CmaSettings settings;

    private final CompletableFuture<Void> destroyed = new CompletableFuture<>();
    private Consumer<CmaEvent> handler = event -> {};

    /** Once this is set, another thread may free the struct at any time. */
    private volatile boolean destroying;

    /** On iWARP, completes when the kernel has ended the attempt that this id has begun. */
    private volatile CompletableFuture<Void> answered = Futures.done();

    /** The destroy of an unanswered iWARP request would hold a thread, so it starts only after both of these. */
    private volatile CompletableFuture<Void> mayDestroy = Futures.done();

    private CompletableFuture<Void> connectCall = Futures.done();
    private String destination = "";

    RdmacmId(RdmacmChannel channel, long address, VerbsDeviceContext device, IaAddress local, CmaSettings settings) {
        this.channel = channel;
        this.address = address;
        this.device = device;
        this.local = local;
        this.settings = settings;
    }

    long address() {
        return address;
    }

    IaAddress local() {
        return local;
    }

    /** Tells whether a destroy would have to wait for the peer, or for the driver's timeout. */
    boolean awaitsAnswer() {
        return !answered.isDone();
    }

    /** Lets a destroy wait in the kernel, since no more events will be read. */
    void stopAwaitingAnswer() {
        mayDestroy.complete(null);
    }

    /** Records that the kernel has ended any attempt. */
    void markAnswered() {
        answered.complete(null);
        mayDestroy.complete(null);
    }

    @Override
    public boolean isIwarp() {
        return device.isIwarp();
    }

    void deliver(CmaEvent event) {
        assert device.holdsControlLock();
        device.log().connection(() -> "rdma_cm id " + Long.toHexString(address) + ": " + event.description());
        // These two are only advice. A QP outlives a bond's failover, and fails by itself if its path is gone.
        if (event.type() != RdmacmAbi.RDMA_CM_EVENT_ADDR_CHANGE
                && event.type() != RdmacmAbi.RDMA_CM_EVENT_TIMEWAIT_EXIT) {
            markAnswered();
            handler.accept(event);
        }
    }

    @Override
    public void onEvent(Consumer<CmaEvent> handler) {
        assert device.holdsControlLock();
        this.handler = handler;
    }

    @Override
    public IaAddress peer() {
        assert device.holdsControlLock();
        return SocketAddresses.hostAt(address + RdmacmAbi.Id.DST_ADDR, local);
    }

    @Override
    public boolean listen(int port) {
        assert device.holdsControlLock();
        if (library.rdma_bind_addr(address, SocketAddresses.of(local, port, local)) == 0
                && library.rdma_listen(address, DEFAULT_BACKLOG) == 0) {
            return true;
        }
        int errno = Errno.last();
        String action = "listen on rdma_cm's port " + port + " at " + local;
        if (errno == RdmacmAbi.EADDRNOTAVAIL) {
            // The kernel also gives this error if another id holds the port on all addresses.
            requireLocalAddress(action);
            return false;
        }
        if (errno == Errno.EADDRINUSE || errno == RdmacmAbi.EBUSY) {
            return false;
        }
        boolean privileged = errno == Errno.EACCES && port < FIRST_UNPRIVILEGED_PORT;
        throw Errno.failure(errno, action + (privileged ? " (a qualifier below 1024 needs CAP_NET_BIND_SERVICE)" : ""));
    }

    @Override
    public void resolveAddress(IaAddress peer, int port, int timeoutMillis) {
        assert device.holdsControlLock();
        byte[] source = SocketAddresses.of(local, 0, local);
        destination = peer + " " + port;
        if (library.rdma_resolve_addr(address, source, SocketAddresses.of(peer, port, local), timeoutMillis) == 0) {
            return;
        }
        int errno = Errno.last();
        if (errno == RdmacmAbi.EADDRNOTAVAIL) {
            requireLocalAddress("connect");
            throw noFreePort(local);
        }
        throw Errno.failure(errno, "resolve the peer's address");
    }

    static DatException noFreePort(IaAddress local) {
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "rdma_cm has no free port at " + local + " in the range of net.ipv4.ip_local_port_range");
    }

    @Override
    public void resolveRoute(int timeoutMillis) {
        assert device.holdsControlLock();
        if (settings.typeOfService() != 0) {
            setOption(RdmacmAbi.RDMA_OPTION_ID_TOS, settings.typeOfService(), "apply DAPL_CM_TOS");
        }
        applyAckTimer();
        // Where the daemon ibacm runs, the library waits for its answer.
        channel.runInBackground(this, () -> {
            if (library.rdma_resolve_route(address, timeoutMillis) != 0) {
                channel.deliverFailure(this, RdmacmAbi.RDMA_CM_EVENT_ROUTE_ERROR, Errno.last());
            }
        });
    }

    @Override
    public void connectQueuePair(CmEndpoint owner, CmaConnParams ownParams, CmaConnParams peerParams) {
        assert device.holdsControlLock();
        applyAckTimer();
        ((VerbsQueuePair) owner.queuePair())
                .setAttributeSource((state, attributes) -> fill(state, attributes, ownParams));
        // The path comes from the kernel, so these addresses only name the two sides.
        owner.connectQueuePair(new QueuePair.ConnectParams(
                new FabricAddress(0, Gid.of(local.host())),
                new FabricAddress(0, Gid.of(peer().host())),
                peerParams.queuePair(),
                device.attributes().mtu(),
                ownParams.readsIn(),
                ownParams.readsOut()));
    }

    @Override
    public void repeatFirstMarker(CmEndpoint owner) {
        ((VerbsQueuePair) owner.queuePair()).repeatFirstMarker();
    }

    @Override
    public void connect(CmEndpoint owner, CmaConnParams params) {
        assert device.holdsControlLock();
        if (!isIwarp()) {
            Errno.check(library.rdma_connect(address, channel.parameters(params)), "send the connection request");
            return;
        }
        ByteBuffer data = ByteBuffer.allocateDirect(CmaWire.MAX_IWARP_PRIVATE_DATA);
        CompletableFuture<Void> attempt = new CompletableFuture<>();
        CompletableFuture<Void> call = new CompletableFuture<>();
        mayDestroy = new CompletableFuture<>();
        connectCall = call;
        answered = attempt;
        ((VerbsQueuePair) owner.queuePair()).onRequestSent(attempt);
        // siw makes its TCP connection within the call.
        channel.connectInBackground(destination, () -> {
            try {
                sendIwarpRequest(params.toStruct(RawMemory.addressOf(data)));
            } finally {
                Reference.reachabilityFence(data);
                call.complete(null);
            }
        });
    }

    private void sendIwarpRequest(byte[] parameters) {
        if (destroying) {
            markAnswered();
        } else if (library.rdma_connect(address, parameters) != 0) {
            int errno = Errno.last();
            markAnswered();
            channel.deliverFailure(
                    this,
                    errno == Errno.ECONNREFUSED
                            ? RdmacmAbi.RDMA_CM_EVENT_REJECTED
                            : RdmacmAbi.RDMA_CM_EVENT_UNREACHABLE,
                    errno);
        }
    }

    @Override
    public void accept(CmaConnParams params) {
        Errno.check(library.rdma_accept(address, channel.parameters(params)), "send the accept");
    }

    @Override
    public void establish() {
        assert device.holdsControlLock();
        Errno.check(library.rdma_establish(address), "confirm the peer's accept");
    }

    @Override
    public void reject(byte[] privateData) {
        assert device.holdsControlLock();
        if (!destroying) {
            library.rdma_reject(address, privateData, (byte) privateData.length);
        }
    }

    @Override
    public boolean disconnect() {
        assert device.holdsControlLock();
        return !destroying && library.rdma_disconnect(address) == 0;
    }

    @Override
    public void destroy() {
        assert device.holdsControlLock();
        if (!destroying) {
            destroying = true;
            // The kernel waits until the device has sent the id's last message, which a congested link holds up.
            Future<?> unused = connectCall.runAfterBoth(mayDestroy, () -> channel.runInBackground(this, this::free));
        }
    }

    private void free() {
        int errno = library.rdma_destroy_id(address) == 0 ? 0 : Errno.last();
        markAnswered();
        channel.forget(this);
        destroyed.complete(null);
        device.warnIfNotFreed(errno, "an rdma_cm id");
    }

    @Override
    public CompletableFuture<Void> destroyed() {
        return destroyed;
    }

    private void requireLocalAddress(String action) {
        if (!CmaLocalAddress.isAssigned(local)) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "cannot " + action + ": " + local + " is no longer an address of this host");
        }
    }

    private int fill(int state, ByteBuffer attributes, CmaConnParams ownParams) {
        int[] mask = {0};
        if (library.rdma_init_qp_attr(address, attributes.array(), mask) != 0) {
            int errno = Errno.last();
            // The kernel raises no event for a request that the peer has withdrawn, and only fails this call.
            throw errno == VerbsAbi.EINVAL
                    ? new DatException(ReturnType.INVALID_STATE, "rdma_cm has already ended the connection attempt")
                    : Errno.failure(errno, "get the path from rdma_cm");
        }
        VerbsSettings verbsSettings = device.settings();
        // The kernel's flags allow atomics on a card that has none, and mlx5 then refuses the transition.
        attributes.putInt(
                VerbsAbi.QpAttr.QP_ACCESS_FLAGS,
                attributes.getInt(VerbsAbi.QpAttr.QP_ACCESS_FLAGS) & device.remoteAccessFlags());
        if (state == VerbsAbi.IBV_QPS_RTR) {
            // The kernel's own RNR timer would hold a send that finds no receive for 655 ms.
            attributes
                    .put(VerbsAbi.QpAttr.MAX_DEST_RD_ATOMIC, (byte) ownParams.readsIn())
                    .put(VerbsAbi.QpAttr.MIN_RNR_TIMER, (byte) verbsSettings.rnrTimer());
        } else if (state == VerbsAbi.IBV_QPS_RTS) {
            attributes
                    .put(VerbsAbi.QpAttr.MAX_RD_ATOMIC, (byte) ownParams.readsOut())
                    .put(VerbsAbi.QpAttr.RETRY_CNT, (byte) verbsSettings.ackRetries())
                    .put(VerbsAbi.QpAttr.RNR_RETRY, (byte) verbsSettings.rnrRetries());
        }
        return mask[0];
    }

    private void applyAckTimer() {
        if (!isIwarp() && settings.ackTimer().isPresent()) {
            setOption(RdmacmAbi.RDMA_OPTION_ID_ACK_TIMEOUT, settings.ackTimer().getAsInt(), "apply DAPL_ACK_TIMER");
        }
    }

    private void setOption(int name, int value, String action) {
        Errno.check(
                library.rdma_set_option(address, RdmacmAbi.RDMA_OPTION_ID, name, new byte[] {(byte) value}, 1), action);
    }
}
