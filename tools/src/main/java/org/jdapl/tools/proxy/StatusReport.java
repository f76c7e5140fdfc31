package org.jdapl.tools.proxy;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.internal.proxy.client.ProxyStatus;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Notices.Holdings;
import org.jdapl.internal.proxy.wire.Notices.Traffic;
import org.jdapl.tools.cli.Json;
import org.jdapl.tools.cli.Text;

/** A proxy's clients, as text or JSON. */
record StatusReport(ProxyStatus status) {
    List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add("proxy at " + status.socket() + ": clients "
                + status.clients().size() + ", regions " + regions() + ", pinned bytes " + pinnedBytes());
        for (ClientReport client : status.clients()) {
            Holdings holdings = client.holdings();
            Traffic traffic = client.traffic();
            lines.add("process " + client.process() + " of user " + Integer.toUnsignedString(client.user()) + ": "
                    + client.entry() + " as " + client.locality() + " at " + client.address());
            lines.add(Text.format(
                    "  endpoints %d, regions %d, pinned bytes %d, objects %d",
                    holdings.endpoints(), holdings.regions(), holdings.pinnedBytes(), holdings.objects()));
            lines.add(Text.format(
                    "  connections %d, requests %d (%d bytes), receives %d (%d bytes), failures %d",
                    traffic.connections(),
                    traffic.requests(),
                    traffic.requestBytes(),
                    traffic.receives(),
                    traffic.receiveBytes(),
                    traffic.failures()));
        }
        return lines;
    }

    Json json() {
        return new Json()
                .put("socket", status.socket())
                .put("regions", regions())
                .put("pinned_bytes", pinnedBytes())
                .put(
                        "clients",
                        status.clients().stream().map(StatusReport::json).toList());
    }

    private static Json json(ClientReport client) {
        Holdings holdings = client.holdings();
        Traffic traffic = client.traffic();
        return new Json()
                .put("process", client.process())
                .put("user", Integer.toUnsignedLong(client.user()))
                .put("entry", client.entry())
                .put("locality", client.locality())
                .put("address", client.address())
                .put("endpoints", holdings.endpoints())
                .put("regions", holdings.regions())
                .put("pinned_bytes", holdings.pinnedBytes())
                .put("objects", holdings.objects())
                .put("connections", traffic.connections())
                .put("requests", traffic.requests())
                .put("request_bytes", traffic.requestBytes())
                .put("receives", traffic.receives())
                .put("receive_bytes", traffic.receiveBytes())
                .put("failures", traffic.failures());
    }

    private long regions() {
        return status.clients().stream()
                .mapToLong(client -> client.holdings().regions())
                .sum();
    }

    private long pinnedBytes() {
        return status.clients().stream()
                .mapToLong(client -> client.holdings().pinnedBytes())
                .sum();
    }
}
