package org.jdapl.internal.openib;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.card.DeviceMemorySupport;
import org.jdapl.internal.openib.card.ScatterToCqe;
import org.jdapl.internal.openib.port.PathResolver;
import org.jdapl.internal.openib.port.QueueMemory;
import org.jdapl.internal.openib.port.VerbsContext;
import org.jdapl.internal.openib.port.VerbsPort;
import org.jdapl.internal.openib.queue.AsyncEventHandler;
import org.jdapl.internal.openib.queue.VerbsCompletionQueue;
import org.jdapl.internal.openib.queue.VerbsDeviceContext;
import org.jdapl.internal.openib.queue.VerbsSrq;

/** One open port of an RDMA adapter, with the thread that handles its events. */
public final class VerbsDevice implements Device {
    private final VerbsDeviceContext context;
    private final VerbsPort port;
    private final DeviceMemorySupport deviceMemory;
    private final Rollback resources = new Rollback();

    VerbsDevice(String name, int portNumber, DeviceContext adapter) {
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            VerbsContext verbsContext = new VerbsContext(name, portNumber, adapter.settings());
            resources.add(verbsContext::close);
            port = verbsContext.port();
            deviceMemory = verbsContext.deviceMemory();
            EpollLoop eventLoop = new EpollLoop("verbs-events");
            resources.add(eventLoop::close);
            PathResolver resolver = new PathResolver();
            resources.add(resolver::close);
            context = new VerbsDeviceContext(verbsContext, eventLoop, resolver, adapter);
            new AsyncEventHandler(context).start();
            rollback.commit();
        }
    }

    /** Returns the services of this device, for a connection manager that works on the same port. */
    public VerbsDeviceContext context() {
        return context;
    }

    @Override
    public DeviceAttributes attributes() {
        return context.attributes();
    }

    @Override
    public FabricAddress address() {
        return port.address();
    }

    @Override
    public FabricAddress address(InetAddress local) {
        return port.address(local);
    }

    @Override
    public FabricAddress addressToward(FabricAddress peer) {
        return port.addressToward(peer);
    }

    @Override
    public FabricAddress firstAddress() {
        return port.firstAddress();
    }

    @Override
    public List<String> networkInterfaces() {
        return port.networkInterfaces();
    }

    @Override
    public int pathMtu() {
        return port.mtu();
    }

    @Override
    public long pinnedBytes(QueuePairSpec spec) {
        return context.isSoftRoce()
                ? 0
                : QueueMemory.ofQueuePair(spec)
                        + QueueMemory.ofCompletionQueue(
                                spec.requests().capacity() + spec.receives().depth());
    }

    @Override
    public long pinnedBytes(SrqWorkQueue srq) {
        return context.isSoftRoce()
                ? 0
                : QueueMemory.ofSrq(VerbsSrq.entriesFor(context, srq.slotCount()), srq.maxSegments());
    }

    @Override
    public Optional<String> whyLacks(Capability capability) {
        return deviceMemory.obstacleTo(capability);
    }

    @Override
    public void reportFailure(String reason) {
        context.reportFailure(EventType.ADAPTER_CATASTROPHIC, reason);
    }

    @Override
    public ProtectionDomain createProtectionDomain() {
        context.requireAlive("create a protection domain");
        return new VerbsProtectionDomain(
                context,
                new ScatterToCqe(deviceMemory.mlx5(), context.settings().scatterToCqe()));
    }

    @Override
    public CompletionQueue createCompletionQueue(QueueLock lock) {
        return new VerbsCompletionQueue(context, lock);
    }

    @Override
    public void close() {
        resources.close();
    }
}
