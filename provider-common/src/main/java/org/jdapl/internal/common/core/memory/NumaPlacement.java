package org.jdapl.internal.common.core.memory;

import java.util.BitSet;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Topology;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.Values;

/** Chooses the NUMA node of an adapter's memory. The default never fails, and a node that was asked for is had or refused. */
public final class NumaPlacement {
    private static final Setting SETTING = Setting.JDAPL_NUMA_NODE;

    private NumaPlacement() {}

    public static NumaPolicy choose(Settings settings, Topology machine, String device) {
        String typed = settings.text(SETTING).orElse("card");
        return switch (typed.toLowerCase(Locale.ROOT)) {
            case "card" -> nearest(machine, device);
            case "none", "off" -> NumaPolicy.NONE;
            default -> named(typed, settings, machine.allowedNodes());
        };
    }

    private static NumaPolicy nearest(Topology machine, String device) {
        OptionalInt node = machine.allowedNodeNearest(device);
        if (node.isEmpty() || machine.allowedNodes().cardinality() == 1 || NumaPolicy.threadHasPolicy()) {
            return NumaPolicy.NONE;
        }
        NumaPolicy policy = new NumaPolicy(node);
        return policy.probe() == 0 ? policy : NumaPolicy.NONE;
    }

    private static NumaPolicy named(String typed, Settings settings, BitSet allowed) {
        int node;
        try {
            node = (int) Values.number(typed, 0, Integer.MAX_VALUE);
        } catch (BadValueException e) {
            throw settings.invalid(SETTING, "card, none or the number of a NUMA node");
        }
        String action = "place memory on the NUMA node " + node + " (" + SETTING + ")";
        if (allowed.isEmpty()) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "cannot " + action + ": /sys/devices/system/node lists no nodes, as on a kernel without NUMA");
        }
        if (!allowed.get(node)) {
            throw settings.invalid(
                    SETTING,
                    "card, none or a NUMA node whose memory this process may use: "
                            + allowed.stream().mapToObj(Integer::toString).collect(Collectors.joining(", ")));
        }
        NumaPolicy policy = NumaPolicy.preferring(node);
        int errno = policy.probe();
        if (errno != 0) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    Errno.failure(errno, action).getMessage() + "; the kernel or a seccomp filter refuses mbind,"
                            + " which Docker allows with '--cap-add SYS_NICE'");
        }
        return policy;
    }
}
