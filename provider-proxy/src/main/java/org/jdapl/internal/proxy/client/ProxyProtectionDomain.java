package org.jdapl.internal.proxy.client;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.memory.PendingAddressHandles;
import org.jdapl.internal.proxy.client.memory.ProxyWindow;
import org.jdapl.internal.proxy.client.memory.RegionFactory;
import org.jdapl.internal.proxy.client.queue.LocalQueuePair;
import org.jdapl.internal.proxy.client.queue.ProxyClientContext;
import org.jdapl.internal.proxy.client.queue.ProxyQueuePair;
import org.jdapl.internal.proxy.client.queue.SrqForwarder;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jspecify.annotations.Nullable;

/** A protection domain in the proxy and, in MSS mode, another in this process. */
final class ProxyProtectionDomain implements ProtectionDomain {
    private final ProxyClientContext context;
    private final PendingAddressHandles pendingHandles;
    private final int id;
    private final @Nullable Device localDevice;
    private final @Nullable ProtectionDomain local;
    private final RegionFactory regions;

    /** Whether this domain has ever had memory that a peer can reach through the proxy. */
    private volatile boolean exposed;

    /** Creates the protection domain in the proxy. The last two arguments are null unless the mode is MSS. */
    ProxyProtectionDomain(
            ProxyClientContext context,
            PendingAddressHandles pendingHandles,
            Log log,
            @Nullable Device localDevice,
            @Nullable ProtectionDomain local) {
        this.context = context;
        this.pendingHandles = pendingHandles;
        this.localDevice = localDevice;
        this.local = local;
        id = context.rpc().call(new CreateZone(), Created.class).id();
        regions = new RegionFactory(context.rpc(), id, local, RegionFile::create, context::pollAllCqs, log);
    }

    @Override
    public Allocation allocate(long length, Set<Privilege> privileges, NumaPolicy placement) {
        if (local == null && !Set.of(Privilege.LOCAL_WRITE).containsAll(privileges)) {
            exposed = true;
        }
        return regions.allocate(length, privileges, placement);
    }

    @Override
    public Registration register(long address, long length, Set<Privilege> privileges) {
        return regions.registerWithBounceBuffer(address, length, privileges);
    }

    @Override
    public Registration adopt(RegionFile file, Set<Privilege> privileges) {
        throw new IllegalStateException("a proxy cannot be the client of another proxy");
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        if (local == null) {
            return new ProxyQueuePair(context, id, spec, () -> exposed);
        }
        QueuePair receiver = new LocalQueuePair(local.createQueuePair(spec), Objects.requireNonNull(localDevice));
        if (spec.type() == ServiceType.DATAGRAM) {
            return receiver;
        }
        try (Rollback rollback = new Rollback()) {
            rollback.add(receiver::close);
            rollback.add(() -> Futures.await(receiver.stopped(), () -> false));
            rollback.add(receiver::stop);
            QueuePair qp =
                    new SplitQueuePair(receiver, new ProxyQueuePair(context, id, spec.withoutReceives(), () -> false));
            rollback.commit();
            return qp;
        }
    }

    @Override
    public DeviceSrq createSrq(SrqWorkQueue receives) {
        return local == null ? new SrqForwarder(context, id, receives) : local.createSrq(receives);
    }

    @Override
    public DeviceWindow createWindow() {
        exposed = true;
        return new ProxyWindow(context.rpc(), id, context::pollAllCqs);
    }

    @Override
    public CompletableFuture<DeviceAddressHandle> resolveAddressHandle(FabricAddress peer, int queuePair) {
        return local == null
                ? pendingHandles.resolve(id, new QueuePairAddress(peer, queuePair))
                : local.resolveAddressHandle(peer, queuePair);
    }

    @Override
    public void close() {
        context.rpc().callQuietly(new Free(id));
        pendingHandles.discard(id);
        if (local != null) {
            local.close();
        }
    }
}
