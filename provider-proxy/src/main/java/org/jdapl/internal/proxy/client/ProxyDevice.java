package org.jdapl.internal.proxy.client;

import org.jdapl.dat.DatException;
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
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Notices.DeviceFailed;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Notices.RouteSought;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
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
    private final Scheduler scheduler;
    private volatile FabricAddress lastAddress;

    ProxyDevice(
            ProxyRpcClient rpc,
            ProxyDoorbellPage doorbells,
            Welcome welcome,
            @Nullable Device local,
            DeviceContext deviceContext,
            Scheduler scheduler) {
        this.rpc = rpc;
        this.local = local;
        this.scheduler = scheduler;
        log = deviceContext.log();
        listener = deviceContext.listener();
        lastAddress = rpc.call(new AskAddresses(), Addresses.class).port();
        pendingHandles = new PendingAddressHandles(rpc, scheduler);
        context = new ProxyClientContext(rpc, doorbells, welcome.transport().device(), welcome.segmentBytes());
        rpc.on(DeviceFailed.class, notice -> listener.failed(notice.type(), notice.reason()));
        rpc.on(PairBroken.class, notice -> context.reportEvent(notice.qp(), qp -> qp.broken(notice.reason())));
        rpc.on(PeerLeft.class, notice -> context.reportEvent(notice.qp(), qp -> qp.peerLeft(notice.orderly())));
        rpc.on(
                RouteSought.class,
                notice -> scheduler.execute(() -> pendingHandles.complete(notice.addressHandle(), notice.failure())));
    }

    @Override
    public DeviceAttributes attributes() {
        return context.attributes();
    }

    @Override
    public FabricAddress address() {
        if (local != null) {
            return local.address();
        }
        try {
            lastAddress = rpc.call(new AskAddresses(), Addresses.class).port();
        } catch (DatException e) {
            log.connection(() -> "keeping the last address, since " + e.getMessage());
        }
        return lastAddress;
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
        scheduler.execute(() -> pendingHandles.failAll(reason));
    }
}
