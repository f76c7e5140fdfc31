package org.jdapl.internal.openib;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.os.Undo;

/** An {@code ibv_context}, one port of it, and what the device says of itself. It has no thread. */
final class OpenPort implements AutoCloseable {
    static final int MAX_SEGMENTS = 32;

    private static final int MAX_READS = 255;
    private static final int MAX_DISPATCHER_CAPACITY = 1 << 22;
    private static final long MAX_TRANSFER = 1L << 31;
    private static final int FIRMWARE_BYTES = 64;
    /** Older kernels give 0. */
    private static final Set<Integer> SOFT_ROCE_VENDORS = Set.of(0xff_ffff, 0);

    final long context;
    final VerbsSettings settings;
    final VerbsPort port;
    final int maxCompletions;
    final int ackDelay;
    final boolean softRoce;
    final DeviceAttributes attributes;

    private final ByteBuffer limits = Verbs.struct(Abi.DeviceAttr.SIZE);

    OpenPort(String name, int portNumber, Settings all) {
        settings = VerbsSettings.of(all);
        context = VerbsDriver.openContext(name);
        try (Undo undo = new Undo()) {
            undo.add(this::close);
            Verbs.check(Verbs.library().ibv_query_device(context, limits.array()), "query the device " + name);
            int ports = Byte.toUnsignedInt(limits.get(Abi.DeviceAttr.PHYS_PORT_CNT));
            if (portNumber < 1 || portNumber > ports) {
                throw DeviceDrivers.noSuchPort(name, portNumber, ports);
            }
            port = new VerbsPort(name, context, portNumber, settings, all);
            SubnetFilter.require(all, port.toString(), port.roce, port.address().gid());
            maxCompletions = limits.getInt(Abi.DeviceAttr.MAX_CQE);
            softRoce = SOFT_ROCE_VENDORS.contains(limits.getInt(Abi.DeviceAttr.VENDOR_ID));
            ackDelay = limits.get(Abi.DeviceAttr.LOCAL_CA_ACK_DELAY);
            attributes = describe(name);
            undo.commit();
        }
    }

    @Override
    public void close() {
        Verbs.library().ibv_close_device(context);
    }

    private DeviceAttributes describe(String name) {
        int depth = Math.min(limits.getInt(Abi.DeviceAttr.MAX_QP_WR), maxCompletions) - SendSide.SPARE_SLOTS;
        int reads = Math.min(
                limits.getInt(Abi.DeviceAttr.MAX_QP_RD_ATOM), limits.getInt(Abi.DeviceAttr.MAX_QP_INIT_RD_ATOM));
        DeviceAttributes.ObjectLimits objects = objectLimits();
        Set<Capability> capabilities = EnumSet.of(
                Capability.RDMA_READ,
                Capability.IMMEDIATE_DATA,
                Capability.DATAGRAMS,
                Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        if (limits.getInt(Abi.DeviceAttr.ATOMIC_CAP) != Abi.IBV_ATOMIC_NONE) {
            capabilities.add(Capability.ATOMICS);
        }
        capabilities.addAll(OnDemandPaging.query(context));
        if (objects.sharedQueues() > 0) {
            capabilities.add(Capability.SHARED_RECEIVE_QUEUES);
        }
        if (objects.windows() > 0) {
            capabilities.add(Capability.MEMORY_WINDOWS);
        }
        return new DeviceAttributes(
                name,
                port.number,
                Math.min(depth, settings.maxQueueDepth()),
                Math.min(limits.getInt(Abi.DeviceAttr.MAX_SGE), MAX_SEGMENTS),
                Math.min(port.maxMessage, MAX_TRANSFER),
                Math.min(reads, MAX_READS),
                MAX_DISPATCHER_CAPACITY,
                port.mtu,
                capabilities,
                identity(),
                objects);
    }

    private DeviceAttributes.Identity identity() {
        String firmware = new String(limits.array(), Abi.DeviceAttr.FW_VER, FIRMWARE_BYTES, StandardCharsets.US_ASCII);
        return new DeviceAttributes.Identity(
                String.format(
                        Locale.ROOT,
                        "vendor 0x%x part %d version 0x%x",
                        limits.getInt(Abi.DeviceAttr.VENDOR_ID),
                        limits.getInt(Abi.DeviceAttr.VENDOR_PART_ID),
                        limits.getInt(Abi.DeviceAttr.HW_VER)),
                firmware.replaceAll("(?s)\0.*", ""),
                ByteBuffer.wrap(limits.array()).getLong(Abi.DeviceAttr.NODE_GUID),
                port.address().gid(),
                false);
    }

    private DeviceAttributes.ObjectLimits objectLimits() {
        int windowKinds = Abi.IBV_DEVICE_MEM_WINDOW_TYPE_2A | Abi.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
        boolean windows = (limits.getInt(Abi.DeviceAttr.DEVICE_CAP_FLAGS) & windowKinds) != 0;
        // It is unsigned, and all ones on most devices.
        long regionLength = limits.getLong(Abi.DeviceAttr.MAX_MR_SIZE);
        return new DeviceAttributes.ObjectLimits(
                limits.getInt(Abi.DeviceAttr.MAX_PD),
                limits.getInt(Abi.DeviceAttr.MAX_QP),
                limits.getInt(Abi.DeviceAttr.MAX_CQ),
                limits.getInt(Abi.DeviceAttr.MAX_MR),
                regionLength < 0 ? Long.MAX_VALUE : regionLength,
                windows ? limits.getInt(Abi.DeviceAttr.MAX_MW) : 0,
                limits.getInt(Abi.DeviceAttr.MAX_SRQ),
                Math.min(Math.min(limits.getInt(Abi.DeviceAttr.MAX_SRQ_WR), maxCompletions), settings.maxQueueDepth()),
                Math.min(limits.getInt(Abi.DeviceAttr.MAX_SRQ_SGE), MAX_SEGMENTS));
    }
}
