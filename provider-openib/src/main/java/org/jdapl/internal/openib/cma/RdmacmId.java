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
import org.jdapl.internal.openib.queue.VerbsQueuePair;

/** An id of librdmacm's. */
final class RdmacmId implements CmaId {
    /** The kernel's most. It counts unread requests only, and leaves any beyond it for their senders to repeat. */
    private static final int DEFAULT_BACKLOG = 0;

    final long address;

    private final RdmacmChannel channel;
    private final LibRdmacm library;
    private Consumer<CmaEvent> handler = event -> {};

    RdmacmId(RdmacmChannel channel, long address) {
        this.channel = channel;
        this.address = address;
        library = channel.library;
    }

    void deliver(CmaEvent event) {
        channel.device.log().connection(() -> "rdma_cm id " + Long.toHexString(address) + ": " + event.description());
        handler.accept(event);
    }

    @Override
    public void onEvent(Consumer<CmaEvent> handler) {
        this.handler = handler;
    }

    @Override
    public IaAddress peer() {
        byte[] peer = new byte[IaAddress.BYTES];
        RawMemory.copy(address + RdmacmAbi.Id.DST_ADDR, peer, 0, peer.length);
        return IaAddress.fromBytes(peer);
    }

    @Override
    public boolean listen(int port) {
        if (library.rdma_bind_addr(address, RdmacmLibrary.socketAddress(channel.local, port)) == 0
                && library.rdma_listen(address, DEFAULT_BACKLOG) == 0) {
            return true;
        }
        int errno = Errno.last();
        // The second means that someone has the port on all addresses.
        if (errno == Errno.EADDRINUSE || errno == RdmacmAbi.EADDRNOTAVAIL || errno == RdmacmAbi.EBUSY) {
            return false;
        }
        throw Errno.failure(
                errno,
                "listen on rdma_cm's port " + port + " at " + channel.local
                        + (errno == Errno.EACCES ? " (a qualifier below 1024 needs CAP_NET_BIND_SERVICE)" : ""));
    }

    @Override
    public void resolveAddress(IaAddress peer, int port, int timeoutMillis) {
        byte[] source = RdmacmLibrary.socketAddress(channel.local, 0);
        Errno.check(
                library.rdma_resolve_addr(address, source, RdmacmLibrary.socketAddress(peer, port), timeoutMillis),
                "resolve its address");
    }

    @Override
    public void resolveRoute(int timeoutMillis) {
        if (channel.settings.typeOfService() != 0) {
            setOption(RdmacmAbi.RDMA_OPTION_ID_TOS, channel.settings.typeOfService(), "apply DAPL_CM_TOS");
        }
        applyAckTimer();
        Errno.check(library.rdma_resolve_route(address, timeoutMillis), "resolve its route");
    }

    @Override
    public void connectQueuePair(CmEndpoint owner, CmaConnParams own, CmaConnParams peers) {
        applyAckTimer();
        ((VerbsQueuePair) owner.queuePair()).setAttributeSource((state, attributes) -> fill(state, attributes, own));
        // The path comes from the kernel, so these addresses serve messages only.
        owner.connectQueuePair(new QueuePair.ConnectParams(
                new FabricAddress(0, Gid.of(channel.local.host())),
                new FabricAddress(0, Gid.of(peer().host())),
                peers.queuePair(),
                channel.device.attributes().mtu(),
                own.readsIn(),
                own.readsOut()));
    }

    @Override
    public void connect(CmaConnParams offer) {
        Errno.check(library.rdma_connect(address, channel.parameters(offer)), "send the request");
    }

    @Override
    public void accept(CmaConnParams offer) {
        Errno.check(library.rdma_accept(address, channel.parameters(offer)), "send the accept");
    }

    @Override
    public void establish() {
        Errno.check(library.rdma_establish(address), "confirm its accept");
    }

    @Override
    public void reject(byte[] privateData) {
        library.rdma_reject(address, privateData, (byte) privateData.length);
    }

    @Override
    public boolean disconnect() {
        return library.rdma_disconnect(address) == 0;
    }

    @Override
    public void destroy() {
        channel.destroy(this);
    }

    private int fill(int state, ByteBuffer attributes, CmaConnParams own) {
        int[] mask = {0};
        Errno.check(library.rdma_init_qp_attr(address, attributes.array(), mask), "get the path from rdma_cm");
        VerbsSettings settings = channel.device.settings();
        if (state == VerbsAbi.IBV_QPS_RTR) {
            // The kernel's own RNR timer would hold a send that finds no receive for 655 ms.
            attributes
                    .put(VerbsAbi.QpAttr.MAX_DEST_RD_ATOMIC, (byte) own.readsIn())
                    .put(VerbsAbi.QpAttr.MIN_RNR_TIMER, (byte) settings.rnrTimer());
        } else if (state == VerbsAbi.IBV_QPS_RTS) {
            attributes
                    .put(VerbsAbi.QpAttr.MAX_RD_ATOMIC, (byte) own.readsOut())
                    .put(VerbsAbi.QpAttr.RETRY_CNT, (byte) settings.ackRetries())
                    .put(VerbsAbi.QpAttr.RNR_RETRY, (byte) settings.rnrRetries());
        }
        return mask[0];
    }

    private void applyAckTimer() {
        channel.settings
                .ackTimer()
                .ifPresent(timer -> setOption(RdmacmAbi.RDMA_OPTION_ID_ACK_TIMEOUT, timer, "apply DAPL_ACK_TIMER"));
    }

    private void setOption(int name, int value, String action) {
        Errno.check(
                library.rdma_set_option(address, RdmacmAbi.RDMA_OPTION_ID, name, new byte[] {(byte) value}, 1), action);
    }
}
