package org.jdapl.internal.openib;

import java.util.List;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.core.HandshakeProvider;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.RawMemory;
import org.jdapl.internal.common.os.Undo;

/** Serves the entries that name {@code libdaplofa}: rdma_cm, on the verbs device behind an IP address. */
public final class CmaProvider extends HandshakeProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaplofa");
    }

    @Override
    public DevicePort locate(RegistryEntry entry) {
        IaAddress local = CmaHost.addressOf(entry.adapterParameters());
        Rdmacm library = RdmacmLibrary.get();
        // With no device librdmacm fails just as it does with no rdma_ucm, so that is ruled out first.
        if (new VerbsDriver().deviceNames().isEmpty()) {
            throw noDevice(entry, local);
        }
        String name;
        int port;
        try (Undo probe = new Undo()) {
            long channel = RdmacmLibrary.createChannel();
            probe.add(() -> library.rdma_destroy_event_channel(channel));
            long id = RdmacmLibrary.createId(channel);
            probe.add(() -> library.rdma_destroy_id(id));
            if (library.rdma_bind_addr(id, RdmacmLibrary.socketAddress(local, 0)) != 0) {
                int errno = Errno.last();
                throw switch (errno) {
                    case Errno.ENODEV, Errno.ENOENT -> noDevice(entry, local);
                    case CmaAbi.EADDRNOTAVAIL -> CmaHost.notFound(local + " is not an address of this host");
                    default -> Errno.failure(errno, "bind an rdma_cm id to " + local);
                };
            }
            long verbs = RawMemory.getLong(id + CmaAbi.Id.VERBS);
            // The loopback and wildcard addresses bind, but to no device.
            if (verbs == 0) {
                throw noDevice(entry, local);
            }
            name = Verbs.library().ibv_get_device_name(RawMemory.getLong(verbs + CmaAbi.Context.DEVICE));
            port = Byte.toUnsignedInt(RawMemory.getByte(id + CmaAbi.Id.PORT_NUM));
        }
        return new DevicePort(new VerbsDriver(), name, port);
    }

    @Override
    protected HandshakeAttributes describeHandshake(DeviceAttributes device) {
        return new HandshakeAttributes(
                "CMA", CmaWire.MAX_PRIVATE_DATA, Set.of(Capability.HOST_ADDRESSING, Capability.PEER_DEATH_DETECTION));
    }

    @Override
    protected Handshake createHandshake(HandshakeContext context) {
        IaAddress local = CmaHost.addressOf(context.entry().adapterParameters());
        CmaSettings settings = CmaSettings.of(context.settings());
        CmaChannel channel = new RdmacmChannel((VerbsDevice) context.device(), local, settings, context.scheduler());
        return new CmaHandshake(channel, local, settings, context.scheduler(), context.log());
    }

    private static DatException noDevice(RegistryEntry entry, IaAddress local) {
        List<String> devices = new VerbsDriver().deviceNames();
        return CmaHost.notFound("no RDMA device is behind \"" + entry.adapterParameters() + "\" (" + local
                + "); name the interface of an InfiniBand or RoCE port that is up, or add Soft-RoCE with"
                + " 'rdma link add rxe0 type rxe netdev INTERFACE'; the RDMA devices here are "
                + (devices.isEmpty() ? "none" : String.join(", ", devices)));
    }
}
