package org.jdapl.internal.openib.card;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** The {@code ibv_device_attr} of an open device, and the limits and capabilities that follow from it. */
public final class CardLimits {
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
    private static final int DEFAULT_SEGMENTS = 4;

    private final String name;
    private final long context;
    private final int maxQueueDepth;
    private final Vendor vendor;
    private final DeviceMemorySupport deviceMemory;
    private final ByteBuffer limits = VerbsLibrary.struct(VerbsAbi.DeviceAttr.SIZE);

    /** Queries the device of an {@code ibv_context}. No queue will be described as deeper than the given depth. */
    public CardLimits(String name, long context, int maxQueueDepth) {
        this.name = name;
        this.context = context;
        this.maxQueueDepth = maxQueueDepth;
        VerbsLibrary.check(VerbsLibrary.get().ibv_query_device(context, limits.array()), "query the device " + name);
        vendor = Vendor.of(limits.getInt(VerbsAbi.DeviceAttr.VENDOR_ID), hasAtomics());
        deviceMemory = new DeviceMemorySupport(context, vendor);
    }

    public DeviceMemorySupport deviceMemory() {
        return deviceMemory;
    }

    public Vendor vendor() {
        return vendor;
    }

    public int ports() {
        return Byte.toUnsignedInt(limits.get(VerbsAbi.DeviceAttr.PHYS_PORT_CNT));
    }

    public int maxCqEntries() {
        return limits.getInt(VerbsAbi.DeviceAttr.MAX_CQE);
    }

    /** Returns the exponent of the time that the device may take to send an ACK. */
    public int ackDelay() {
        return limits.get(VerbsAbi.DeviceAttr.LOCAL_CA_ACK_DELAY);
    }

    /** Describes the device with one of its ports. This may create and free a few objects, to see what it can do. */
    public DeviceAttributes describe(int port, Gid gid, int mtu, long maxMessage, boolean iwarp) {
        int reads = Math.min(
                limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_RD_ATOM),
                limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_INIT_RD_ATOM));
        DeviceAttributes.ObjectLimits objects = objectLimits();
        int segments = Math.min(limits.getInt(VerbsAbi.DeviceAttr.MAX_SGE), MAX_SEGMENTS);
        Set<Capability> capabilities = EnumSet.of(Capability.RDMA_READ, Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        // On iWARP, immediate data and atomics are extensions that a peer may lack without saying so.
        if (!iwarp) {
            capabilities.addAll(infinibandOperations());
        }
        capabilities.addAll(OnDemandPaging.query(context));
        capabilities.addAll(deviceMemory.capabilities());
        if (objects.srqs() > 0) {
            capabilities.add(Capability.SHARED_RECEIVE_QUEUES);
        }
        if (objects.windows() > 0) {
            capabilities.add(Capability.MEMORY_WINDOWS);
        }
        return new DeviceAttributes(
                name,
                port,
                depthOf(sendQueueEntries()),
                depthOf(limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_WR)),
                segments,
                iwarp ? 1 : Math.max(1, Math.min(segments, limits.getInt(VerbsAbi.DeviceAttr.MAX_SGE_RD))),
                Math.min(maxMessage, MAX_TRANSFER),
                Math.min(reads, MAX_READS),
                MAX_DISPATCHER_CAPACITY,
                mtu,
                capabilities,
                identity(gid),
                objects,
                iwarp);
    }

    private Set<Capability> infinibandOperations() {
        Set<Capability> capabilities = EnumSet.of(Capability.IMMEDIATE_DATA);
        if (vendor == Vendor.SOFT_ROCE || CapabilityProbe.datagrams(context) != CapabilityProbe.Result.ABSENT) {
            capabilities.add(Capability.DATAGRAMS);
        }
        if (hasAtomics()) {
            capabilities.add(Capability.ATOMICS);
        }
        return capabilities;
    }

    private DeviceAttributes.Identity identity(Gid gid) {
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
                gid,
                false);
    }

    private boolean hasAtomics() {
        return limits.getInt(VerbsAbi.DeviceAttr.ATOMIC_CAP) != VerbsAbi.IBV_ATOMIC_NONE;
    }

    private int depthOf(int entries) {
        return Math.min(Math.min(entries, maxCqEntries()) - SPARE_SEND_SLOTS, maxQueueDepth);
    }

    private int sendQueueEntries() {
        int entries = limits.getInt(VerbsAbi.DeviceAttr.MAX_QP_WR);
        while (vendor.mayOverstate(entries)
                && CapabilityProbe.sendQueue(context, entries, DEFAULT_SEGMENTS) == CapabilityProbe.Result.ABSENT) {
            entries /= 2;
        }
        return entries;
    }

    /** Soft-RoCE's flags are right, and a probe could not tell its shortages from a lack. */
    private boolean hasWindows() {
        int type2 = VerbsAbi.IBV_DEVICE_MEM_WINDOW_TYPE_2A | VerbsAbi.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
        CapabilityProbe.Result probed = vendor == Vendor.SOFT_ROCE || limits.getInt(VerbsAbi.DeviceAttr.MAX_MW) == 0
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
                        Math.min(srqs ? limits.getInt(VerbsAbi.DeviceAttr.MAX_SRQ_WR) : 0, maxCqEntries()),
                        maxQueueDepth),
                Math.min(limits.getInt(VerbsAbi.DeviceAttr.MAX_SRQ_SGE), MAX_SEGMENTS));
    }
}
