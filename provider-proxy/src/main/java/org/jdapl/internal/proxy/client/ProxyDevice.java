package org.jdapl.internal.proxy.client;

import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.memory.PendingAddressHandles;
import org.jdapl.internal.proxy.client.queue.ProxyClientContext;
import org.jdapl.internal.proxy.client.queue.ProxyCompletionQueue;
import org.jdapl.internal.proxy.client.rpc.CachedReply;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Notices.AdapterLost;
import org.jdapl.internal.proxy.wire.Notices.DeviceFailed;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Notices.PeerUnreachable;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jspecify.annotations.Nullable;

/**
 * A device that the proxy has opened for this process. In MSS mode a second device, opened in this process, does the
 * receiving and carries all UD traffic.
 */
final class ProxyDevice implements Device {
    private final ProxyRpcClient rpc;
    private final ProxyClientContext context;
    private final PendingAddressHandles pendingHandles;
    private final @Nullable Device local;
    private final Log log;
    private final Listener listener;

    private final CachedReply<Addresses> addresses;

    ProxyDevice(
            ProxyRpcClient rpc,
            ProxyDoorbellPage doorbells,
            Welcome welcome,
            CachedReply<Addresses> addresses,
            @Nullable Device local,
            DeviceContext deviceContext,
            Scheduler scheduler) {
        this.rpc = rpc;
        this.addresses = addresses;
        this.local = local;
        log = deviceContext.log();
        listener = deviceContext.listener();
        pendingHandles = new PendingAddressHandles(rpc, scheduler);
        context =
                new ProxyClientContext(rpc, doorbells, welcome.transport().device(), welcome.segmentBytes(), scheduler);
        rpc.on(DeviceFailed.class, notice -> {
            addresses.refresh();
            listener.failed(notice.type(), notice.reason());
        });
        // In MSS mode the datagrams are the local device's, which reports its own losses.
        rpc.on(AdapterLost.class, notice -> {
            if (local == null) {
                listener.peerLost(notice.peer(), notice.reason());
            }
        });
        rpc.on(PairBroken.class, notice -> context.reportEvent(notice.qp(), qp -> qp.broken(notice.reason())));
        rpc.on(PeerLeft.class, notice -> context.reportEvent(notice.qp(), qp -> qp.peerLeft(notice.orderly())));
        rpc.on(
                PeerUnreachable.class,
                notice -> context.reportEvent(notice.qp(), qp -> qp.peerUnreachable(notice.reason())));
    }

    @Override
    public DeviceAttributes attributes() {
        return context.attributes();
    }

    @Override
    public FabricAddress address() {
        return local == null ? addresses.get().port() : local.address();
    }

    @Override
    public Optional<String> whyLacks(Capability capability) {
        return capability == Capability.DMA_BUF || capability == Capability.PEER_MEMORY
                ? Optional.of("the proxy does not support device memory; open the card directly, without the proxy")
                : Optional.empty();
    }

    @Override
    public ProtectionDomain createProtectionDomain() {
        try (Rollback rollback = new Rollback()) {
            ProtectionDomain localPd = local == null ? null : local.createProtectionDomain();
            if (localPd != null) {
                rollback.add(localPd::close);
            }
            ProtectionDomain pd = new ProxyProtectionDomain(context, pendingHandles, log, local, localPd);
            rollback.commit();
            return pd;
        }
    }

    @Override
    public CompletionQueue createCompletionQueue(QueueLock lock) {
        return new ProxyCompletionQueue(context, lock, local);
    }

    @Override
    public void beginClose() {
        rpc.beginClose();
        if (local != null) {
            local.beginClose();
        }
    }

    @Override
    public void close() {
        rpc.close();
        context.close();
        if (local != null) {
            local.close();
        }
    }

    void proxyLost(String reason) {
        listener.failed(EventType.ADAPTER_CATASTROPHIC, reason);
        // RC QPs end with their connections, which the CM breaks.
        context.breakUdQueuePairs(reason);
        pendingHandles.proxyLost(reason);
    }
}
