package org.jdapl.internal.common.core.memory;

import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.os.Topology;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The choices that need no second node. The shard device-memory has the others. */
public final class NumaPlacementTest {
    @DataProvider
    public Object[][] withoutPlacement() {
        return new Object[][] {{"", "0"}, {"Card", "0"}, {"card", ""}, {" NONE ", "0-1"}, {"off", "0-1"}};
    }

    @Test(dataProvider = "withoutPlacement")
    public void nothingIsPlacedWithoutAChoiceOfNodesOrWhenTurnedOff(String setting, String nodes) throws IOException {
        assertEquals(choose(setting, nodes), NumaPolicy.NONE);
    }

    @DataProvider
    public Object[][] mistakes() {
        return new Object[][] {
            {"2", "0-1,4", INVALID_PARAMETER, "0, 1, 4"},
            {"-1", "0-1", INVALID_PARAMETER, "the number of a NUMA node"},
            {"0,1", "0-1", INVALID_PARAMETER, "the number of a NUMA node"},
            {"nearest", "0-1", INVALID_PARAMETER, "card, none"},
            {"0", "", MODEL_NOT_SUPPORTED, "without NUMA"}
        };
    }

    @Test(dataProvider = "mistakes")
    public void refusalNamesTheSettingAndTheCause(String setting, String nodes, ReturnType type, String cause) {
        DatException refusal = expectThrows(DatException.class, () -> choose(setting, nodes));
        assertEquals(refusal.type(), type);
        assertTrue(
                refusal.getMessage().contains("JDAPL_NUMA_NODE")
                        && refusal.getMessage().contains(cause),
                refusal.getMessage());
    }

    private static NumaPolicy choose(String setting, String nodes) throws IOException {
        Path root = Files.createTempDirectory(Path.of("target"), "machine");
        Files.writeString(
                Files.createDirectories(root.resolve("sys/class/infiniband/mlx5_0/device"))
                        .resolve("numa_node"),
                "0");
        Path directory = Files.createDirectories(root.resolve("sys/devices/system/node"));
        Files.writeString(directory.resolve("online"), nodes);
        Files.writeString(directory.resolve("has_memory"), nodes);
        return NumaPlacement.choose(Settings.of(Map.of("JDAPL_NUMA_NODE", setting)), new Topology(root), "mlx5_0");
    }
}
