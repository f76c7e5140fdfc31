package org.jdapl.internal.common.os;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The CPUs and NUMA nodes of this machine, as this process sees them.
 *
 * @param root where {@code proc} and {@code sys} are
 */
public record Topology(Path root) {
    public static final Topology HERE = new Topology(Path.of("/"));

    /** The kernel's distance from a node to itself. */
    public static final int LOCAL = 10;

    private static final int REMOTE = 20;

    /** Returns the CPUs that this process may use, or none if that is unknown. */
    public BitSet allowedCpus() {
        return numbers("proc/self/status", "Cpus_allowed_list:\\s*");
    }

    /** Returns the NUMA nodes that have memory which this process may use, or none if the kernel has no NUMA. */
    public BitSet allowedNodes() {
        BitSet nodes = numbers("sys/devices/system/node/has_memory", "^");
        BitSet cpuset = numbers("proc/self/status", "Mems_allowed_list:\\s*");
        if (!cpuset.isEmpty()) {
            nodes.and(cpuset);
        }
        return nodes;
    }

    /** Returns the NUMA distance from an RDMA device to the nearest CPU that this process may use. */
    public OptionalInt distanceTo(String device) {
        Map<Integer, Integer> distances = distancesFrom(device);
        if (distances.isEmpty()) {
            return OptionalInt.empty();
        }
        BitSet allowed = allowedCpus();
        return distances.entrySet().stream()
                .filter(node -> numbers(nodeFile(node.getKey(), "cpulist"), "^").intersects(allowed))
                .mapToInt(Map.Entry::getValue)
                .min();
    }

    /** Returns the one of the {@linkplain #allowedNodes allowed nodes} that is nearest to an RDMA device. */
    public OptionalInt allowedNodeNearest(String device) {
        Map<Integer, Integer> distances = distancesFrom(device);
        if (distances.isEmpty()) {
            return OptionalInt.empty();
        }
        BitSet allowed = allowedNodes();
        return distances.entrySet().stream()
                .filter(node -> allowed.get(node.getKey()))
                .sorted(Map.Entry.comparingByValue())
                .mapToInt(Map.Entry::getKey)
                .findFirst();
    }

    /** Maps each node to its distance from a device. The map is empty if the device has no node, which sysfs shows as -1. */
    private Map<Integer, Integer> distancesFrom(String device) {
        Optional<String> home = find("sys/class/infiniband/" + device + "/device/numa_node", "^(\\d{1,6})");
        if (home.isEmpty()) {
            return Map.of();
        }
        int[] nodes = numbers("sys/devices/system/node/online", "^").stream().toArray();
        String[] distances = find(nodeFile(home.get(), "distance"), "^([\\d ]+)")
                .orElse("")
                .strip()
                .split(" +", -1);
        Map<Integer, Integer> byNode = new TreeMap<>();
        for (int i = 0; i < nodes.length; i++) {
            byNode.put(
                    nodes[i],
                    distances.length == nodes.length && !distances[i].isEmpty()
                            ? Integer.parseInt(distances[i])
                            : nodes[i] == Integer.parseInt(home.get()) ? LOCAL : REMOTE);
        }
        return byNode;
    }

    /** Returns the first group of a pattern's first match in a file of the kernel's. */
    public Optional<String> find(String file, String pattern) {
        try {
            Matcher matcher =
                    Pattern.compile(pattern).matcher(Files.readString(root.resolve(file), StandardCharsets.ISO_8859_1));
            return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    /** Pins the calling thread to one CPU. If the kernel refuses, the thread's affinity stays as it was. */
    public static void bindThisThread(int cpu) {
        BitSet only = new BitSet();
        only.set(cpu);
        long[] mask = only.toLongArray();
        Libc.get().sched_setaffinity(0, (long) mask.length * Long.BYTES, mask);
    }

    private static String nodeFile(Object node, String name) {
        return "sys/devices/system/node/node" + node + "/" + name;
    }

    /** Reads a list such as {@code 0-3,8}. */
    private BitSet numbers(String file, String label) {
        BitSet numbers = new BitSet();
        find(file, label + "(\\d[\\d,-]*)").ifPresent(list -> {
            for (String range : list.split(",", -1)) {
                String[] ends = range.split("-", -1);
                numbers.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
            }
        });
        return numbers;
    }
}
