package org.jdapl.internal.proxy.client;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class ReachTest {
    @DataProvider
    public Object[][] nodes() {
        return new Object[][] {{"1", "0-7,16", true}, {"1", "0-8", false}, {"1", "24", false}, {"-1", "0", false}};
    }

    @DataProvider
    public Object[][] limits() {
        return new Object[][] {{"0", false}, {"65536", false}, {"8388608", true}, {"unlimited", true}};
    }

    @Test(dataProvider = "nodes")
    public void deviceIsFarIfNoCpuOfItsNodeIsAllowed(String node, String allowed, boolean far) throws IOException {
        try (Folder root = new Folder()) {
            root.write("sys/class/infiniband/mlx5_0/device/numa_node", node + "\n");
            root.write("sys/devices/system/node/node1/cpulist", "8-15,24-31\n");
            root.write("proc/self/status", "Cpus_allowed:\tff\nCpus_allowed_list:\t" + allowed + "\n");
            assertEquals(Reach.isFarFrom("mlx5_0", root.path()), far);
            assertFalse(Reach.isFarFrom("rxe0", root.path()));
        }
    }

    @Test(dataProvider = "limits")
    public void softLimitOnLockedMemoryDecides(String soft, boolean enough) throws IOException {
        try (Folder root = new Folder()) {
            root.write(
                    "proc/self/limits",
                    "Max locked memory         " + soft + "              unlimited            bytes\n");
            assertEquals(Reach.mayLockMemory(root.path()), enough);
        }
    }
}
