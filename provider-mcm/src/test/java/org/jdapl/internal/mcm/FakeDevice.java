package org.jdapl.internal.mcm;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.device.work.CompletionQueue;

/** The few parts of a device that a CM uses. */
record FakeDevice(
        AtomicReference<FabricAddress> current,
        int mtu,
        Set<Capability> capabilities,
        Optional<QualifierDirectory> directory)
        implements Device {
    /** Returns a port like RoCE's, which has no LID and does not detect a peer's death. */
    static FakeDevice roce(int host, int mtu) {
        return new FakeDevice(
                new AtomicReference<>(new FabricAddress(0, new Gid(0xfe80L << 48, host))),
                mtu,
                Set.of(Capability.DATAGRAMS),
                Optional.empty());
    }

    static FakeDevice infiniBand(int lid) {
        return new FakeDevice(
                new AtomicReference<>(new FabricAddress(lid, new Gid(0xfe80L << 48, lid))),
                2048,
                Set.of(Capability.DATAGRAMS),
                Optional.empty());
    }

    /** Returns a port as scif0 has them. */
    static FakeDevice scif(int lid, QualifierDirectory directory) {
        return new FakeDevice(
                new AtomicReference<>(new FabricAddress(lid, new Gid(1, lid))),
                4096,
                Set.of(Capability.DATAGRAMS, Capability.PEER_DEATH_DETECTION),
                Optional.of(directory));
    }

    @Override
    public FabricAddress address() {
        return current.get();
    }

    @Override
    public DeviceAttributes attributes() {
        return new DeviceAttributes(
                "fake0",
                1,
                1024,
                4,
                1 << 20,
                16,
                1024,
                mtu,
                capabilities,
                new DeviceAttributes.Identity("fake", "0", 0, address().gid(), directory.isPresent()),
                new DeviceAttributes.ObjectLimits(1, 1, 1, 1, 1, 0, 0, 0, 0));
    }

    @Override
    public ProtectionDomain createProtectionDomain() {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompletionQueue createCompletionQueue(QueueLock lock) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
