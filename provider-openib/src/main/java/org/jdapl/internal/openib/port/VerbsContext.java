package org.jdapl.internal.openib.port;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.card.CardLimits;
import org.jdapl.internal.openib.card.DeviceMemorySupport;
import org.jdapl.internal.openib.card.Vendor;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** An {@code ibv_context}, with one of its ports and the limits that the device reports. */
public final class VerbsContext implements AutoCloseable {
    /** C DAPL's ACK timeout, 4.3 s, which suits InfiniBand because that fabric drops no packets. */
    private static final int INFINIBAND_ACK_TIMER = 20;

    /** 268 ms. On RoCE only this timer recovers the last packet of a burst. */
    private static final int ROCE_ACK_TIMER = 16;

    private final long context;
    private final VerbsSettings settings;
    private final VerbsPort port;
    private final CardLimits limits;
    private final int ackTimer;
    private final DeviceAttributes attributes;
    private final DeferredFrees deferredFrees = new DeferredFrees();

    public VerbsContext(String name, int portNumber, Settings allSettings) {
        settings = VerbsSettings.of(allSettings);
        context = DeviceList.openContext(name);
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::close);
            boolean iwarp = speaksIwarp(name);
            limits = new CardLimits(name, context, settings.maxQueueDepth());
            if (portNumber < 1 || portNumber > limits.ports()) {
                throw DeviceDrivers.noSuchPort(name, portNumber, limits.ports());
            }
            port = new VerbsPort(name, context, portNumber, iwarp, settings, allSettings);
            SubnetFilter.require(
                    allSettings,
                    port.toString(),
                    port.isRoce() || iwarp,
                    port.address().gid());
            ackTimer = settings.ackTimer()
                    .orElse(Math.max(port.isRoce() ? ROCE_ACK_TIMER : INFINIBAND_ACK_TIMER, limits.ackDelay()));
            attributes = limits.describe(port.number(), port.address().gid(), port.mtu(), port.maxMessage(), iwarp);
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
        return limits.maxCqEntries();
    }

    /** Returns the exponent of a QP's ACK timeout. */
    public int ackTimer() {
        return ackTimer;
    }

    public int completionVectors() {
        return Math.max(1, RawMemory.getInt(context + VerbsAbi.Context.NUM_COMP_VECTORS));
    }

    public DeviceMemorySupport deviceMemory() {
        return limits.deviceMemory();
    }

    public Vendor vendor() {
        return limits.vendor();
    }

    public boolean isSoftRoce() {
        return vendor() == Vendor.SOFT_ROCE;
    }

    public DeferredFrees deferredFrees() {
        return deferredFrees;
    }

    @Override
    public void close() {
        deferredFrees.afterAll(() -> VerbsLibrary.get().ibv_close_device(context));
    }

    /** Tells iWARP from InfiniBand and RoCE, and throws for any other transport. */
    private boolean speaksIwarp(String name) {
        int transport =
                RawMemory.getInt(RawMemory.getLong(context + VerbsAbi.Context.DEVICE) + VerbsAbi.Device.TRANSPORT_TYPE);
        if (transport != VerbsAbi.IBV_TRANSPORT_IB && transport != VerbsAbi.IBV_TRANSPORT_IWARP) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the device " + name + " is not supported: it is neither InfiniBand, RoCE nor iWARP. Other devices,"
                            + " such as EFA and usNIC, lack the reliable connections that DAT needs");
        }
        return transport == VerbsAbi.IBV_TRANSPORT_IWARP;
    }
}
