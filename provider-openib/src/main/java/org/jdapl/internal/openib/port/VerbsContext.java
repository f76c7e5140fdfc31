package org.jdapl.internal.openib.port;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** An {@code ibv_context}, with one of its ports and the limits that the device reports. */
public final class VerbsContext implements AutoCloseable {
    public static final int MAX_SEGMENTS = 32;

    /**
     * The slots of each send queue that the application cannot use. They are for the provider's own marker requests:
     * one while the QP runs, and one when the QP stops.
     */
    public static final int SPARE_SEND_SLOTS = 2;

    private static final int MAX_READS = 255;
    private static final int MAX_DISPATCHER_CAPACITY = 1 << 22;
    private static final long MAX_TRANSFER = 1L << 31;
    private static final int FIRMWARE_BYTES = 64;

    /** The vendor of the mlx4 and mlx5 drivers. */
    private static final int MELLANOX = 0x2c9;

    /** The entries that mlx5's send queue has room for, if they have no more than an endpoint's default of segments. */
    private static final int MLX5_SEND_ENTRIES = 8192;

    private static final int DEFAULT_SEGMENTS = 4;

    /** The vendor of the irdma driver. */
    private static final int INTEL = 0x8086;

    /** C DAPL's ACK timeout, 4.3 s, which suits InfiniBand because that fabric drops no packets. */
    private static final int INFINIBAND_ACK_TIMER = 20;

    /** 268 ms. On RoCE only this timer recovers the last packet of a burst. */
    private static final int ROCE_ACK_TIMER = 16;

    private static final int SOFT_ROCE = 0xff_ffff;

    private final long context;
    private final VerbsSettings settings;
    private final VerbsPort port;
    private final int maxCqEntries;
    private final int ackTimer;
    private final boolean softRoce;
    private final boolean bypassesKernel;
    private final DeviceAttributes attributes;
    private final ByteBuffer limits = VerbsLibrary.struct(VerbsAbi.DeviceAttr.SIZE);

    public VerbsContext(String name, int portNumber, Settings allSettings) {
        settings = VerbsSettings.of(allSettings);
        context = DeviceList.openContext(name);
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::close);
            requireReliableConnections(name);
            VerbsLibrary.check(
                    VerbsLibrary.get().ibv_query_device(context, limits.array()), "query the device " + name);
            int ports = Byte.toUnsignedInt(limits.get(VerbsAbi.DeviceAttr.PHYS_PORT_CNT));
            if (portNumber < 1 || portNumber > ports) {
                throw DeviceDrivers.noSuchPort(name, portNumber, ports);
            }
            port = new VerbsPort(name, context, portNumber, settings, allSettings);
            SubnetFilter.require(
                    allSettings, port.toString(), port.isRoce(), port.address().gid());
            maxCqEntries = limits.getInt(VerbsAbi.DeviceAttr.MAX_CQE);
            int vendor = limits.getInt(VerbsAbi.DeviceAttr.VENDOR_ID);
            bypassesKernel = vendor == MELLANOX;
            // Soft-RoCE has no vendor under older kernels. Nor has mana, which unlike it has no atomics.
            softRoce = vendor == SOFT_ROCE || (vendor == 0 && hasAtomics());
            ackTimer = settings.ackTimer()
                    .orElse(Math.max(
                            port.isRoce() ? ROCE_ACK_TIMER : INFINIBAND_ACK_TIMER,
                            limits.get(VerbsAbi.DeviceAttr.LOCAL_CA_ACK_DELAY)));
            attributes = describe(name);
            rollback.commit();
        }
    }

    /** Returns the address of the {@code ibv_context}. */
    public long ibvContext() {
        return context;
    }

    public VerbsSettings settings() {
        return settings;
    }

    public VerbsPort port() {
        return port;
    }

    public DeviceAttributes attributes() {
        return attributes;
    }

    public int maxCqEntries() {
        return maxCqEntries;
    }

    /** Returns the exponent of a QP's ACK timeout. */
    public int ackTimer() {
        return ackTimer;
    }

    public int completionVectors() {
        return Math.max(1, RawMemory.getInt(context + VerbsAbi.Context.NUM_COMP_VECTORS));
    }

    /** Before rdma-core 44, the library of irdma sends only the first segment of inline data. */
    public boolean inlinesSeveralSegments() {
        return limits.getInt(VerbsAbi.DeviceAttr.VENDOR_ID) != INTEL;
    }

    /** Tells whether the driver is known to post and to poll without a system call. */
    public boolean bypassesKernel() {
        return bypassesKernel;
    }

    public boolean isSoftRoce() {
        return softRoce;
    }

    @Override
    public void close() {
        VerbsLibrary.get().ibv_close_device(context);
    }

    private void requireReliableConnections(String name) {
        int transport =
                RawMemory.getInt(RawMemory.getLong(context + VerbsAbi.Context.DEVICE) + VerbsAbi.Device.TRANSPORT_TYPE);
        if (transport != VerbsAbi.IBV_TRANSPORT_IB) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the device " + name + " is not supported: "
                            + (transport == VerbsAbi.IBV_TRANSPORT_IWARP
                                    ? "it speaks iWARP, and jdapl needs InfiniBand or RoCE. Some cards can be switched to RoCE"
                                    : "it is neither InfiniBand nor RoCE. Such devices, as EFA and usNIC, lack the reliable"
                                            + " connections that DAT needs"));
        }
    }

    private DeviceAttributes describe(String name) {
        int reads = Math.min(
                limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_RD_ATOM),
                limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_INIT_RD_ATOM));
        DeviceAttributes.ObjectLimits objects = objectLimits();
        int segments = Math.min(limits.getInt(VerbsAbi.DeviceAttr.MAX_SGE), MAX_SEGMENTS);
        Set<Capability> capabilities =
                EnumSet.of(Capability.RDMA_READ, Capability.IMMEDIATE_DATA, Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        if (softRoce || CapabilityProbe.datagrams(context) != CapabilityProbe.Result.ABSENT) {
            capabilities.add(Capability.DATAGRAMS);
        }
        if (hasAtomics()) {
            capabilities.add(Capability.ATOMICS);
        }
        capabilities.addAll(OnDemandPaging.query(context));
        if (objects.srqs() > 0) {
            capabilities.add(Capability.SHARED_RECEIVE_QUEUES);
        }
        if (objects.windows() > 0) {
            capabilities.add(Capability.MEMORY_WINDOWS);
        }
        return new DeviceAttributes(
                name,
                port.number(),
                depthOf(sendQueueEntries()),
                depthOf(limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_WR)),
                segments,
                Math.max(1, Math.min(segments, limits.getInt(VerbsAbi.DeviceAttr.MAX_SGE_RD))),
                Math.min(port.maxMessage(), MAX_TRANSFER),
                Math.min(reads, MAX_READS),
                MAX_DISPATCHER_CAPACITY,
                port.mtu(),
                capabilities,
                identity(),
                objects);
    }

    private DeviceAttributes.Identity identity() {
        String firmware =
                new String(limits.array(), VerbsAbi.DeviceAttr.FW_VER, FIRMWARE_BYTES, StandardCharsets.US_ASCII);
        return new DeviceAttributes.Identity(
                String.format(
                        Locale.ROOT,
                        "vendor 0x%x part %d version 0x%x",
                        limits.getInt(VerbsAbi.DeviceAttr.VENDOR_ID),
                        limits.getInt(VerbsAbi.DeviceAttr.VENDOR_PART_ID),
                        limits.getInt(VerbsAbi.DeviceAttr.HW_VER)),
                firmware.replaceAll("(?s)\0.*", ""),
                ByteBuffer.wrap(limits.array()).getLong(VerbsAbi.DeviceAttr.NODE_GUID),
                port.address().gid(),
                false);
    }

    private boolean hasAtomics() {
        return limits.getInt(VerbsAbi.DeviceAttr.ATOMIC_CAP) != VerbsAbi.IBV_ATOMIC_NONE;
    }

    private int depthOf(int entries) {
        return Math.min(Math.min(entries, maxCqEntries) - SPARE_SEND_SLOTS, settings.maxQueueDepth());
    }

    /** Under older kernels mlx5 reports a send queue's blocks of 64 bytes, of which an entry takes four. */
    private int sendQueueEntries() {
        int entries = limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_WR);
        while (limits.getInt(VerbsAbi.DeviceAttr.VENDOR_ID) == MELLANOX
                && entries > MLX5_SEND_ENTRIES
                && CapabilityProbe.sendQueue(context, entries, DEFAULT_SEGMENTS) == CapabilityProbe.Result.ABSENT) {
            entries /= 2;
        }
        return entries;
    }

    /** Soft-RoCE's flags are right, and a probe could not tell its shortages from a lack. */
    private boolean hasWindows() {
        int type2 = VerbsAbi.IBV_DEVICE_MEM_WINDOW_TYPE_2A | VerbsAbi.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
        CapabilityProbe.Result probed = softRoce || limits.getInt(VerbsAbi.DeviceAttr.MAX_MW) == 0
                ? CapabilityProbe.Result.UNKNOWN
                : CapabilityProbe.windows(context);
        return probed == CapabilityProbe.Result.UNKNOWN
                ? (limits.getInt(VerbsAbi.DeviceAttr.DEVICE_CAP_FLAGS) & type2) != 0
                : probed == CapabilityProbe.Result.PRESENT;
    }

    private DeviceAttributes.ObjectLimits objectLimits() {
        // qedr reports SRQs whose receives can have no segment.
        boolean srqs = limits.getInt(VerbsAbi.DeviceAttr.MAX_SRQ_SGE) > 0;
        // The limit is unsigned, and all ones on most devices.
        long regionLength = limits.getLong(VerbsAbi.DeviceAttr.MAX_MR_SIZE);
        return new DeviceAttributes.ObjectLimits(
                limits.getInt(VerbsAbi.DeviceAttr.MAX_PD),
                limits.getInt(VerbsAbi.DeviceAttr.MAX_QP),
                limits.getInt(VerbsAbi.DeviceAttr.MAX_CQ),
                limits.getInt(VerbsAbi.DeviceAttr.MAX_MR),
                regionLength < 0 ? Long.MAX_VALUE : regionLength,
                hasWindows() ? limits.getInt(VerbsAbi.DeviceAttr.MAX_MW) : 0,
                srqs ? limits.getInt(VerbsAbi.DeviceAttr.MAX_SRQ) : 0,
                Math.min(
                        Math.min(srqs ? limits.getInt(VerbsAbi.DeviceAttr.MAX_SRQ_WR) : 0, maxCqEntries),
                        settings.maxQueueDepth()),
                Math.min(limits.getInt(VerbsAbi.DeviceAttr.MAX_SRQ_SGE), MAX_SEGMENTS));
    }
}
