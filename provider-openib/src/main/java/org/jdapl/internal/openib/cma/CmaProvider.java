package org.jdapl.internal.openib.cma;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.VerbsDevice;
import org.jdapl.internal.openib.VerbsDriver;
import org.jdapl.internal.openib.ffi.LibRdmacm;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.RdmacmLibrary;
import org.jdapl.internal.openib.ffi.SocketAddresses;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.DeviceList;
import org.jdapl.internal.openib.queue.VerbsDeviceContext;

/** Serves the entries that name {@code libdaplofa}: rdma_cm, on the verbs device behind an IP address. */
public final class CmaProvider extends AbstractProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaplofa");
    }

    @Override
    public DevicePort locate(RegistryEntry entry) {
        IaAddress local = CmaLocalAddress.addressesOf(entry.adapterParameters()).primary();
        LibRdmacm library = RdmacmLibrary.get();
        // librdmacm fails in the same way with no device as with no rdma_ucm, so check for a device first.
        if (DeviceList.names().isEmpty()) {
            throw noDevice(entry, local);
        }
        String name;
        int port;
        try (Rollback probe = new Rollback()) {
            long channel = RdmacmChannel.create();
            probe.add(() -> library.rdma_destroy_event_channel(channel));
            long id = RdmacmLibrary.createId(channel);
            probe.add(() -> library.rdma_destroy_id(id));
            if (library.rdma_bind_addr(id, SocketAddresses.of(local, 0, local)) != 0) {
                int errno = Errno.last();
                throw switch (errno) {
                    case Errno.ENODEV, Errno.ENOENT -> noDevice(entry, local);
                    case RdmacmAbi.EADDRNOTAVAIL ->
                        CmaLocalAddress.isAssigned(local)
                                ? RdmacmId.noFreePort(local)
                                : CmaLocalAddress.notFound(
                                        local + " is not an address of this host, or is not ready for use yet");
                    default -> Errno.failure(errno, "bind an rdma_cm id to " + local);
                };
            }
            long verbs = RawMemory.getLong(id + RdmacmAbi.Id.VERBS);
            // The loopback and wildcard addresses bind, but to no device.
            if (verbs == 0) {
                throw noDevice(entry, local);
            }
            name = VerbsLibrary.get().ibv_get_device_name(RawMemory.getLong(verbs + VerbsAbi.Context.DEVICE));
            port = Byte.toUnsignedInt(RawMemory.getByte(id + RdmacmAbi.Id.PORT_NUM));
        }
        return new DevicePort(new VerbsDriver(), name, port);
    }

    @Override
    protected CmAttributes describeCm(DeviceAttributes device) {
        Set<Capability> capabilities = EnumSet.of(Capability.HOST_ADDRESSING, Capability.PEER_DEATH_DETECTION);
        if (device.iwarp()) {
            capabilities.add(Capability.EXACT_PRIVATE_DATA);
        }
        return new CmAttributes(
                "CMA", device.iwarp() ? CmaWire.MAX_IWARP_PRIVATE_DATA : CmaWire.MAX_PRIVATE_DATA, capabilities);
    }

    @Override
    protected boolean connectsIwarp() {
        return true;
    }

    @Override
    protected ConnectionManager createCm(CmContext context) {
        CmaAddresses local = CmaLocalAddress.addressesOf(context.entry().adapterParameters());
        CmaSettings settings = CmaSettings.of(context.settings());
        VerbsDeviceContext device = ((VerbsDevice) context.device()).context();
        CmaChannel channel = new RdmacmChannel(device, settings, context.scheduler());
        return new CmaConnectionManager(channel, local, settings, context.scheduler(), context.log());
    }

    private static DatException noDevice(RegistryEntry entry, IaAddress local) {
        List<String> devices = DeviceList.names();
        return CmaLocalAddress.notFound("no RDMA device is attached to \"" + entry.adapterParameters() + "\" (" + local
                + "); name the interface of an InfiniBand, RoCE or iWARP port that is up, or add Soft-RoCE with"
                + " 'rdma link add rxe0 type rxe netdev INTERFACE'; the RDMA devices here are "
                + (devices.isEmpty() ? "none" : String.join(", ", devices)));
    }
}
