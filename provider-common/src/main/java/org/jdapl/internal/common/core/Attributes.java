package org.jdapl.internal.common.core;

import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.handshake.Handshake;

/** What a device and a handshake can do together. */
final class Attributes implements AdapterAttributes {
    private final DeviceAttributes device;
    private final String providerName;
    private final int maxPrivateData;
    private final Set<Capability> capabilities = EnumSet.noneOf(Capability.class);
    private final Map<String, String> named = new LinkedHashMap<>();

    Attributes(Device open, Handshake handshake) {
        device = open.attributes();
        providerName = handshake.name();
        maxPrivateData = handshake.maxPrivateData();
        capabilities.addAll(device.capabilities());
        capabilities.addAll(handshake.capabilities());
        named.put("DAT_IB_PROVIDER_NAME", providerName);
        named.put("DAT_IB_DEVICE_NAME", device.name());
        named.put("DAT_IB_PORT_NUMBER", Integer.toString(device.port()));
        named.put("DAT_IB_CONNECTIVITY_MODE", "DIRECT");
        named.put("DAT_IB_GID", open.address().gid().toString());
        named.put("DAT_IB_TRANSPORT_MTU", Integer.toString(device.mtu()));
        named.put("DAT_IB_RDMA_READ", truth(Capability.RDMA_READ));
        named.put("DAT_IB_IMMED_DATA", truth(Capability.IMMEDIATE_DATA));
        named.put("DAT_IB_FETCH_AND_ADD", truth(Capability.ATOMICS));
        named.put("DAT_IB_CMP_AND_SWAP", truth(Capability.ATOMICS));
    }

    private String truth(Capability capability) {
        return capabilities.contains(capability) ? "TRUE" : "FALSE";
    }

    @Override
    public String deviceName() {
        return device.name();
    }

    @Override
    public int port() {
        return device.port();
    }

    @Override
    public String providerName() {
        return providerName;
    }

    @Override
    public int maxQueueDepth() {
        return device.maxQueueDepth();
    }

    @Override
    public int maxSegments() {
        return device.maxSegments();
    }

    @Override
    public long maxTransferSize() {
        return device.maxTransferSize();
    }

    @Override
    public int maxRdmaReads() {
        return device.maxRdmaReads();
    }

    @Override
    public int maxDispatcherCapacity() {
        return device.maxCompletions();
    }

    @Override
    public int maxPrivateDataSize() {
        return maxPrivateData;
    }

    @Override
    public int mtu() {
        return device.mtu();
    }

    @Override
    public boolean supports(Capability capability) {
        return capabilities.contains(capability);
    }

    @Override
    public Map<String, String> named() {
        return Collections.unmodifiableMap(named);
    }
}
