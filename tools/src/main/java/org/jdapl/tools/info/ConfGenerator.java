package org.jdapl.tools.info;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.tools.doctor.RdmaDevice;
import org.jdapl.tools.doctor.RdmaDevice.Kind;
import org.jdapl.tools.doctor.RdmaDevice.Port;

/** Generates a dat.conf for a host's devices, with C DAPL's usual entry names. */
final class ConfGenerator {
    private static final String SCM = "libdaploscm.so.2";
    private static final String UCM = "libdaploucm.so.2";
    private static final String MCM = "libdaplomcm.so.2";
    private static final String CMA = "libdaplofa.so.2";

    private final List<String> lines = new ArrayList<>();
    private final Set<String> names = new HashSet<>();

    private ConfGenerator() {}

    /** Active ports come first, since some programs take the first entry that they find. */
    static List<String> of(List<RdmaDevice> devices) {
        ConfGenerator conf = new ConfGenerator();
        conf.lines.add("# Made by 'jdapl info --generate'. Save it as /etc/dat.conf, or name it in DAT_OVERRIDE.");
        conf.addPorts(devices, true);
        conf.addPorts(devices, false);
        conf.heading("scif0: jdapl's shared memory, between the processes of this machine");
        conf.add("scif0-m", MCM, "scif0 1");
        conf.add("scif0", SCM, "scif0 1");
        conf.add("scif0-u", UCM, "scif0 1");
        return conf.lines;
    }

    private void addPorts(List<RdmaDevice> devices, boolean active) {
        for (RdmaDevice device : devices) {
            for (Port port : device.ports()) {
                if (port.isActive() == active && device.kind() != Kind.OTHER) {
                    addPort(device, port);
                }
            }
        }
    }

    private void addPort(RdmaDevice device, Port port) {
        heading(device.nameOf(port) + ": " + device.transportOf(port) + ", " + port.state());
        if (device.kind() == Kind.CHANNEL_ADAPTER) {
            String name = device.name() + "-" + port.number();
            String parameters = device.name() + " " + port.number();
            add(name + "s", SCM, parameters);
            add(name + "u", UCM, parameters);
            add(name + "m", MCM, parameters);
        }
        port.interfaces().forEach(name -> add(name, CMA, name + " 0"));
    }

    private void heading(String text) {
        lines.add("");
        lines.add("# " + text);
    }

    /** Two ports may share an interface, as under a bond. */
    private void add(String suffix, String library, String parameters) {
        String name = "ofa-v2-" + suffix;
        if (names.add(name)) {
            lines.add((name.matches("[\\w.-]+") ? name : quoted(name)) + " u2.0 nonthreadsafe default " + library
                    + " dapl.2.0 " + quoted(parameters) + " \"\"");
        }
    }

    private static String quoted(String text) {
        return '"' + text.replaceAll("[\"\\\\]", "\\\\$0") + '"';
    }
}
