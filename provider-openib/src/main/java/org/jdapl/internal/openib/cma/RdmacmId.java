package org.jdapl.internal.openib.cma;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.LibRdmacm;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.RdmacmLibrary;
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

    private final LibRdmacm library = RdmacmLibrary.get();
    private final RdmacmChannel channel;
    private final long address;
    private final VerbsDeviceContext device;
    private final IaAddress local;
    private final CmaSettings settings;
    private Consumer<CmaEvent> handler = event -> {};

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

    void deliver(CmaEvent event) {
        assert device.holdsControlLock();
        device.log().connection(() -> "rdma_cm id " + Long.toHexString(address) + ": " + event.description());
        handler.accept(event);
    }

    @Override
    public void onEvent(Consumer<CmaEvent> handler) {
        assert device.holdsControlLock();
        this.handler = handler;
    }

    @Override
    public IaAddress peer() {
        assert device.holdsControlLock();
        byte[] peer = new byte[IaAddress.BYTES];
        RawMemory.copy(address + RdmacmAbi.Id.DST_ADDR, peer, 0, peer.length);
        return IaAddress.fromBytes(peer);
    }

    @Override
    public boolean listen(int port) {
        assert device.holdsControlLock();
        if (library.rdma_bind_addr(address, RdmacmLibrary.socketAddress(local, port)) == 0
                && library.rdma_listen(address, DEFAULT_BACKLOG) == 0) {
            return true;
        }
        int errno = Errno.last();
        // EADDRNOTAVAIL means that another id holds the port on all addresses.
        if (errno == Errno.EADDRINUSE || errno == RdmacmAbi.EADDRNOTAVAIL || errno == RdmacmAbi.EBUSY) {
            return false;
        }
        throw Errno.failure(
                errno,
                "listen on rdma_cm's port " + port + " at " + local
                        + (errno == Errno.EACCES ? " (a qualifier below 1024 needs CAP_NET_BIND_SERVICE)" : ""));
    }

    @Override
    public void resolveAddress(IaAddress peer, int port, int timeoutMillis) {
        assert device.holdsControlLock();
        byte[] source = RdmacmLibrary.socketAddress(local, 0);
        Errno.check(
                library.rdma_resolve_addr(address, source, RdmacmLibrary.socketAddress(peer, port), timeoutMillis),
                "resolve its address");
    }

    @Override
    public void resolveRoute(int timeoutMillis) {
        assert device.holdsControlLock();
        if (settings.typeOfService() != 0) {
            setOption(RdmacmAbi.RDMA_OPTION_ID_TOS, settings.typeOfService(), "apply DAPL_CM_TOS");
        }
        applyAckTimer();
        Errno.check(library.rdma_resolve_route(address, timeoutMillis), "resolve its route");
    }

    @Override
    public void connectQueuePair(CmEndpoint owner, CmaConnParams ownParams, CmaConnParams peerParams) {
        assert device.holdsControlLock();
        applyAckTimer();
        ((VerbsQueuePair) owner.queuePair())
                .setAttributeSource((state, attributes) -> fill(state, attributes, ownParams));
        // The path comes from the kernel, so these addresses are used only in error messages.
        owner.connectQueuePair(new QueuePair.ConnectParams(
                new FabricAddress(0, Gid.of(local.host())),
                new FabricAddress(0, Gid.of(peer().host())),
                peerParams.queuePair(),
                device.attributes().mtu(),
                ownParams.readsIn(),
                ownParams.readsOut()));
    }

    @Override
    public void connect(CmaConnParams params) {
        Errno.check(library.rdma_connect(address, channel.parameters(params)), "send the request");
    }

    @Override
    public void accept(CmaConnParams params) {
        Errno.check(library.rdma_accept(address, channel.parameters(params)), "send the accept");
    }

    @Override
    public void establish() {
        assert device.holdsControlLock();
        Errno.check(library.rdma_establish(address), "confirm its accept");
    }

    @Override
    public void reject(byte[] privateData) {
        assert device.holdsControlLock();
        library.rdma_reject(address, privateData, (byte) privateData.length);
    }

    @Override
    public boolean disconnect() {
        assert device.holdsControlLock();
        return library.rdma_disconnect(address) == 0;
    }

    @Override
    public void destroy() {
        channel.destroy(this);
    }

    private int fill(int state, ByteBuffer attributes, CmaConnParams ownParams) {
        int[] mask = {0};
        Errno.check(library.rdma_init_qp_attr(address, attributes.array(), mask), "get the path from rdma_cm");
        VerbsSettings verbsSettings = device.settings();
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
        settings.ackTimer()
                .ifPresent(timer -> setOption(RdmacmAbi.RDMA_OPTION_ID_ACK_TIMEOUT, timer, "apply DAPL_ACK_TIMER"));
    }

    private void setOption(int name, int value, String action) {
        Errno.check(
                library.rdma_set_option(address, RdmacmAbi.RDMA_OPTION_ID, name, new byte[] {(byte) value}, 1), action);
    }
}
