package org.jdapl.tools.doctor;

import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A device as the kernel shows it.
 *
 * @param node its file under /dev, or null if the kernel offers none to programs
 */
public record RdmaDevice(String name, Kind kind, @Nullable String node, List<Port> ports) {
    /** The kind of a device, which decides the connection managers that can use the device. */
    public enum Kind {
        /** An InfiniBand or RoCE device, which every connection manager can use. */
        CHANNEL_ADAPTER,
        /** An iWARP device, which only cma can use. */
        IWARP,
        /** A device without reliable connections, such as EFA, usNIC or a switch. No connection manager can use it. */
        OTHER
    }

    /**
     * A port of the device.
     *
     * @param state such as ACTIVE, INIT or DOWN
     * @param physicalState such as LinkUp, Polling or Disabled
     * @param interfaces the network interfaces that belong to it
     */
    public record Port(
            int number,
            boolean ethernet,
            String state,
            String physicalState,
            String rate,
            List<Gid> gids,
            List<String> interfaces) {
        public boolean isActive() {
            return state.equals("ACTIVE");
        }
    }

    /** A slot of a port's GID table that is in use. The type is the kernel's, such as {@code RoCE v2}. */
    record Gid(int index, InetAddress address, String type, String networkInterface) {
        boolean isRoceV2() {
            return type.endsWith("v2");
        }
    }

    /** Returns the name by which reports refer to a port. */
    public String nameOf(Port port) {
        return name + " port " + port.number();
    }

    /** Returns InfiniBand, RoCE or iWARP. */
    public String transportOf(Port port) {
        if (kind == Kind.IWARP) {
            return "iWARP";
        }
        return port.ethernet() ? "RoCE" : "InfiniBand";
    }
}
