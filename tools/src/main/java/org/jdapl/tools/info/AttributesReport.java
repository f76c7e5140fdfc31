package org.jdapl.tools.info;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.cli.Json;
import org.jdapl.tools.cli.Text;

/** The attributes of an open adapter. */
final class AttributesReport {
    private final Map<String, Object> values = new LinkedHashMap<>();
    private final Map<String, String> named;

    AttributesReport(InterfaceAdapter adapter) {
        AdapterAttributes attributes = adapter.attributes();
        values.put("name", adapter.name());
        values.put("provider", attributes.providerName());
        values.put("device", attributes.deviceName());
        values.put("port", attributes.port());
        values.put("hardware", attributes.hardware());
        values.put("firmware_version", attributes.firmwareVersion());
        attributes.numaDistance().ifPresent(distance -> values.put("numa_distance", distance));
        values.put("address", adapter.address());
        values.put("mtu", attributes.mtu());
        values.put("max_transfer_size", attributes.maxTransferSize());
        values.put("max_queue_depth", attributes.maxQueueDepth());
        values.put("max_segments", attributes.maxSegments());
        values.put("max_rdma_reads", attributes.maxRdmaReads());
        values.put("max_dispatcher_capacity", attributes.maxDispatcherCapacity());
        values.put("max_private_data_size", attributes.maxPrivateDataSize());
        values.put("max_zones", attributes.maxZones());
        values.put("max_endpoints", attributes.maxEndpoints());
        values.put("max_dispatchers", attributes.maxDispatchers());
        values.put("max_regions", attributes.maxRegions());
        values.put("max_region_length", attributes.maxRegionLength());
        values.put("max_windows", attributes.maxWindows());
        values.put("max_shared_receive_queues", attributes.maxSharedReceiveQueues());
        values.put("max_shared_receive_depth", attributes.maxSharedReceiveDepth());
        values.put("max_shared_receive_segments", attributes.maxSharedReceiveSegments());

        values.put(
                "capabilities",
                Arrays.stream(Capability.values()).filter(attributes::supports).toList());
        named = attributes.named();
    }

    List<String> lines() {
        Map<String, Object> all = new LinkedHashMap<>(values);
        all.putAll(named);
        List<String> lines = new ArrayList<>();
        all.forEach((name, value) -> lines.add(Text.format("%-32s %s", name, value)));
        return lines;
    }

    Json json() {
        Json namedJson = new Json();
        named.forEach(namedJson::put);
        Json json = new Json();
        values.forEach(json::put);
        return json.put("named", namedJson);
    }
}
