package org.jdapl.tests.guest;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Covers a directory of the guest's sysfs, until it is closed, to show what the guest's kernel lacks. */
final class FakeSysfs implements AutoCloseable {
    private final String directory;

    private FakeSysfs(String directory, String filling) {
        assertTrue(Files.exists(Path.of("/run/job/script")), "this is not the guest");
        this.directory = directory;
        shell("mount -t tmpfs tmpfs " + directory + " && cd " + directory + " && " + filling);
    }

    static FakeSysfs withPeerMemoryDriver() {
        return new FakeSysfs("/sys/kernel/mm", "mkdir -p memory_peers/nv_mem");
    }

    /** Gives Soft-RoCE, which is no PCI device, the NUMA node of a card. */
    static FakeSysfs withCardOnNode(int node) {
        return new FakeSysfs(
                "/sys/class/infiniband",
                "mkdir -p rxe0/device && ln -s /sys/devices/virtual/infiniband/rxe0/* rxe0 && echo " + node
                        + " >rxe0/device/numa_node");
    }

    @Override
    public void close() {
        shell("umount " + directory);
    }

    private static void shell(String command) {
        try {
            assertEquals(
                    new ProcessBuilder("sh", "-c", command).inheritIO().start().waitFor(), 0, command);
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(command, e);
        }
    }
}
