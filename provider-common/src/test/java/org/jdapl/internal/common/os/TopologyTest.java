package org.jdapl.internal.common.os;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class TopologyTest {
    @DataProvider
    public Object[][] placements() {
        return new Object[][] {
            {"1", "0-7,16", 21}, {"1", "0-8", 10}, {"1", "24", 10}, {"1", "32", 32}, {"1", "0,32", 21}, {"-1", "0", -1}
        };
    }

    @Test(dataProvider = "placements")
    public void distanceIsToTheNearestAllowedCpu(String node, String allowed, int distance) throws IOException {
        Path root = machineWithCardOn(node);
        write(root, "proc/self/status", "Cpus_allowed:\tff\nCpus_allowed_list:\t" + allowed);
        assertEquals(new Topology(root).distanceTo("mlx5_0").orElse(-1), distance);
        assertEquals(new Topology(root).distanceTo("rxe0"), OptionalInt.empty());
    }

    /** The card's node, the nodes with memory, those of the cpuset, and the nearest. */
    @DataProvider
    public Object[][] memories() {
        return new Object[][] {
            {"1", "0-1,4", "0-4", 1},
            {"1", "0,4", "0-4", 0},
            {"1", "0-1,4", "4", 4},
            {"1", "0-1,4", "", 1},
            {"-1", "0-1,4", "0-4", -1}
        };
    }

    @Test(dataProvider = "memories")
    public void nearestNodeHasMemoryThatTheProcessMayUse(String node, String withMemory, String cpuset, int nearest)
            throws IOException {
        Path root = machineWithCardOn(node);
        write(root, "sys/devices/system/node/has_memory", withMemory);
        write(root, "proc/self/status", cpuset.isEmpty() ? "" : "Mems_allowed_list:\t" + cpuset);
        assertEquals(new Topology(root).allowedNodeNearest("mlx5_0").orElse(-1), nearest);
    }

    private static Path machineWithCardOn(String node) throws IOException {
        Path root = Files.createTempDirectory(Path.of("target"), "machine");
        write(root, "sys/class/infiniband/mlx5_0/device/numa_node", node);
        write(root, "sys/devices/system/node/online", "0-1,4");
        write(root, "sys/devices/system/node/node0/cpulist", "0-7,16-23");
        write(root, "sys/devices/system/node/node1/cpulist", "8-15,24-31");
        write(root, "sys/devices/system/node/node4/cpulist", "32");
        write(root, "sys/devices/system/node/node1/distance", "21 10 32");
        return root;
    }

    private static void write(Path root, String file, String line) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), line + "\n");
    }
}
