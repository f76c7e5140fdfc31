package org.jdapl.internal.common.core;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.memory.NumaPlacement;
import org.jdapl.internal.common.core.memory.RegistrationPolicy;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.os.Topology;

/** What a device and a CM can do together. */
final class IaAttributes implements AdapterAttributes {
    private final RegistrationPolicy policy;

    private final DeviceAttributes device;
    private final String providerName;
    private final int maxPrivateData;
    private final Set<Capability> capabilities = EnumSet.noneOf(Capability.class);
    private final Map<String, String> named = new LinkedHashMap<>();

    /** @param gid the port's GID, which may be {@link Gid#UNKNOWN} */
    IaAttributes(ProxyConnector.Description description, Gid gid, Settings settings) {
        device = description.device();
        CmAttributes cm = description.cm();
        providerName = cm.name();
        maxPrivateData = cm.maxPrivateData();
        capabilities.addAll(device.capabilities());
        capabilities.addAll(device.transportCapabilities());
        capabilities.addAll(cm.capabilities());
        if (!capabilities.contains(Capability.DATAGRAMS)) {
            capabilities.remove(Capability.DATAGRAM_CONNECT);
        }
        if (!device.identity().oneHost()) {
            capabilities.add(Capability.OTHER_HOSTS);
        }
        NumaPolicy placement = NumaPlacement.choose(settings, Topology.HERE, device.name());
        policy = new RegistrationPolicy(settings, capabilities, description.locality() == Locality.HST, placement);
        named.put("DAT_IB_PROVIDER_NAME", providerName);
        named.put("DAT_IB_DEVICE_NAME", device.name());
        named.put("DAT_IB_PORT_NUMBER", Integer.toString(device.port()));
        // A port in any other state cannot be opened.
        named.put("DAT_IB_PORT_STATUS", "ACTIVE");
        named.put("DAT_IB_CONNECTIVITY_MODE", description.locality() == Locality.HST ? "DIRECT" : "PROXY");
        named.put("JDAPL_LOCALITY", description.locality().name());
        named.put("JDAPL_REG_METHOD", policy.method());
        placement.node().ifPresent(node -> named.put("JDAPL_NUMA_NODE", Integer.toString(node)));
        named.put(
                "DAT_IB_NODE_GUID",
                Gid.inGroups(ByteBuffer.allocate(Long.BYTES)
                        .putLong(device.identity().nodeGuid())
                        .array()));
        if (!gid.equals(Gid.UNKNOWN)) {
            named.put("DAT_IB_GID", gid.toString());
        }
        named.put("DAT_IB_TRANSPORT_MTU", Integer.toString(device.mtu()));
        named.put("DAT_EXTENSION_INTERFACE", "TRUE");
        named.put("DAT_COUNTERS", "TRUE");
        named.put("DAT_IB_RDMA_READ", truth(Capability.RDMA_READ));
        named.put("DAT_IB_IMMED_DATA", truth(Capability.IMMEDIATE_DATA));
        named.put("DAT_IB_FETCH_AND_ADD", truth(Capability.ATOMICS));
        named.put("DAT_IB_CMP_AND_SWAP", truth(Capability.ATOMICS));
        // To a C program, this attribute promises that a connect resolves the address of a UD endpoint.
        named.put("DAT_IB_UD", truth(Capability.DATAGRAM_CONNECT));
    }

    RegistrationPolicy policy() {
        return policy;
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
    public String hardware() {
        return device.identity().hardware();
    }

    @Override
    public String firmwareVersion() {
        return device.identity().firmwareVersion();
    }

    @Override
    public int maxZones() {
        return device.objects().zones();
    }

    @Override
    public int maxEndpoints() {
        return device.objects().queuePairs();
    }

    @Override
    public int maxDispatchers() {
        return device.objects().completionQueues();
    }

    @Override
    public int maxRegions() {
        return device.objects().regions();
    }

    @Override
    public long maxRegionLength() {
        return device.objects().regionLength();
    }

    @Override
    public int maxWindows() {
        return device.objects().windows();
    }

    @Override
    public int maxSharedReceiveQueues() {
        return device.objects().srqs();
    }

    @Override
    public int maxSharedReceiveDepth() {
        return device.objects().srqDepth();
    }

    @Override
    public int maxSharedReceiveSegments() {
        return device.objects().srqSegments();
    }

    @Override
    public OptionalInt numaDistance() {
        return Topology.HERE.distanceTo(device.name());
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
