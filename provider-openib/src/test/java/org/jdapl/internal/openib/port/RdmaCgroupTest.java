package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class RdmaCgroupTest {
    @DataProvider
    public Object[][] versions() {
        return new Object[][] {{"0::/jobs/mine", "jobs"}, {"7:rdma:/jobs/mine", "rdma/jobs"}};
    }

    @Test(dataProvider = "versions")
    public void onlyALimitThatIsReachedIsNamed(String membership, String parent) throws IOException {
        Path mount = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "cgroup");
        Path own = Files.createDirectories(mount.resolve(parent).resolve("mine"));
        Path file = Files.writeString(mount.resolve("membership"), "3:cpu:/other\n" + membership + "\n");
        Files.writeString(own.resolve("rdma.max"), "mlx5_0 hca_handle=max hca_object=max \n");
        Files.writeString(own.resolve("rdma.current"), "mlx5_0 hca_handle=1 hca_object=5 \n");
        Path limits = Files.writeString(
                own.resolveSibling("rdma.max"),
                "mlx5_01 hca_handle=2 hca_object=9 \nmlx5_0 hca_handle=2 hca_object=40 \n");
        Files.writeString(
                own.resolveSibling("rdma.current"),
                "mlx5_01 hca_handle=0 hca_object=8 \nmlx5_0 hca_handle=1 hca_object=40 \n");

        RdmaCgroup full = new RdmaCgroup(file, mount, "mlx5_0");
        assertEquals(full.remarkOnObjects(), "; the control group has reached its limit hca_object=40 in " + limits);
        assertEquals(full.remarkOnHandles(), "");
        assertEquals(new RdmaCgroup(file, mount, "mlx5_01").remarkOnObjects(), "");
    }
}
