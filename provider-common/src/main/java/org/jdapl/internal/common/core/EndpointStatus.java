package org.jdapl.internal.common.core;

import java.util.List;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.internal.common.config.Escaping;

/** An endpoint's name, peer and queue levels at one moment. A name or a peer that it lacks is empty. */
record EndpointStatus(
        String endpoint,
        String name,
        String state,
        String peer,
        int outstandingRequests,
        int requestDepth,
        int outstandingReceives,
        int receiveDepth) {
    private static final List<String> ITEMS = List.of(
            "endpoint",
            "name",
            "state",
            "peer",
            "outstandingRequests",
            "requestDepth",
            "outstandingReceives",
            "receiveDepth");

    static EndpointStatus of(Endpoint endpoint) {
        EndpointOptions options = endpoint.options();
        return new EndpointStatus(
                endpoint.toString(),
                Escaping.escape(endpoint.name().orElse("")),
                endpoint.state().name(),
                endpoint.remoteAddress().map(Object::toString).orElse(""),
                endpoint.outstandingRequests(),
                options.requestDepth(),
                endpoint.outstandingReceives(),
                options.receiveDepth());
    }

    /** Returns an open type, which a JMX client can read without this library. Its index is the item "endpoint". */
    static TabularData table(List<EndpointStatus> endpoints) {
        String[] items = ITEMS.toArray(String[]::new);
        OpenType<?> text = SimpleType.STRING;
        OpenType<?> number = SimpleType.INTEGER;
        OpenType<?>[] types = {text, text, text, text, number, number, number, number};
        try {
            CompositeType row = new CompositeType("org.jdapl.Endpoint", "An open endpoint", items, items, types);
            TabularData table = new TabularDataSupport(
                    new TabularType("org.jdapl.Endpoints", "The open endpoints", row, new String[] {"endpoint"}));
            for (EndpointStatus each : endpoints) {
                table.put(new CompositeDataSupport(row, items, each.values()));
            }
            return table;
        } catch (OpenDataException e) {
            throw new IllegalStateException(e);
        }
    }

    private Object[] values() {
        return new Object[] {
            endpoint, name, state, peer, outstandingRequests, requestDepth, outstandingReceives, receiveDepth
        };
    }

    @Override
    public String toString() {
        return endpoint + ": " + state + (peer.isEmpty() ? "" : ", peer " + peer) + ", " + outstandingRequests + " of "
                + requestDepth + " requests and " + outstandingReceives + " of " + receiveDepth
                + " receives outstanding";
    }
}
