package org.jdapl.tools.doctor;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.function.Consumer;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class HostChecksTest {
    @DataProvider
    public Object[][] hosts() {
        return new Object[][] {
            healthy(m -> m.delete("opt"), "no RDMA device", "would need libibverbs1"),
            healthy(
                    FakeHost::roce,
                    "/opt/rdma/libibverbs.so.1",
                    "RoCE, ACTIVE, 100 Gb/sec (4X EDR), on eth2 and eth2.7\n",
                    "2 = 192.0.2.1 (RoCE v1), 3 = 192.0.2.1 (RoCE v2), 10 = 198.51.100.1 (RoCE v2)\n",
                    "0 warnings"),
            healthy(FakeHost::iwarp, "iWARP, ACTIVE", "on eth4", "0 warnings"),
            healthy(FakeHost::efa, "efa_0: not InfiniBand", "0 warnings"),
            healthy(
                    FakeHost::infiniBand,
                    "warning  mlx5_0 port 1: InfiniBand, DOWN (Polling)",
                    "cable",
                    "port 2 GIDs: 0 = fe80:0:0:0:202:c9ff:fe00:1\n"),
            unhealthy(m -> m.infiniBand().state("mlx5_0", 2, "2: INIT", "5: LinkUp"), "INIT", "opensm"),
            unhealthy(m -> m.roce().state("mlx5_1", 1, "1: DOWN", "3: Disabled"), "ip link set eth2 up"),
            unhealthy(m -> m.roce().clearGids(0, 1, 2, 3, 10), "GIDs: none", "ip address add"),
            healthy(m -> m.roce().clearGids(2, 3, 10), "only link-local", "dev eth2"),
            healthy(m -> m.roce().clearGids(1, 3, 10), "only RoCE v1"),
            healthy(
                    m -> m.roce().gidChosen = false,
                    "several interfaces, eth2 and eth2.7",
                    "JDAPL_GID_INTERFACE=eth2.7"),
            healthy(m -> m.roce().clearGids(10).gidChosen = false, "0 warnings"),
            healthy(m -> m.roce().limit("8388608"), "the queues of about 256 endpoints"),
            unhealthy(
                    m -> m.roce().delete("opt/rdma/libibverbs.so.1"), "libibverbs.so.1: not installed", "libibverbs1"),
            healthy(m -> m.roce().delete("etc/libibverbs.d"), "no driver", "ibverbs-providers"),
            healthy(m -> m.roce().delete("opt/rdma/librdmacm.so.1"), "librdmacm.so.1: not installed", "librdmacm1"),
            healthy(m -> m.roce().delete("dev/infiniband/rdma_cm"), "modprobe rdma_ucm"),
            unhealthy(m -> m.roce().delete("sys/class/infiniband_verbs"), "modprobe ib_uverbs"),
            unhealthy(m -> m.roce().delete("dev"), "/dev/infiniband/uverbs0 is missing", "--device /dev/infiniband"),
            unhealthy(
                    m -> m.iwarp().roce().forbidden.add("/dev/infiniband/uverbs1"),
                    "mlx5_1: this user may not",
                    "chmod a+rw /dev/infiniband/uverbs1"),
            healthy(m -> m.roce().limit("65536"), "65536 bytes", "ulimit -l", "LimitMEMLOCK", "--ulimit memlock"),
            healthy(
                    m -> privileged(m, "0          0 4294967295"),
                    "no limit for this privileged process",
                    "only 65536 bytes",
                    "1 warning"),
            healthy(
                    m -> m.roce().write("proc/self/status", "CapEff:\t2"),
                    "uverbs0 opens for this privileged process, but not for every user"),
            unhealthy(
                    m -> {
                        m.roce().delete("dev/infiniband/uverbs0");
                        m.write("dev/infiniband/uverbs0/x", "");
                    },
                    "cannot open",
                    "Is a directory"),
            unhealthy(m -> m.roce().state("mlx5_1", 1, "1: DOWN", "2: Polling"), "fix: check the cable of eth2"),
            healthy(m -> privileged(m, "0       1000          1"), "must fit in 65536 bytes"),
        };
    }

    @Test(dataProvider = "hosts")
    public void eachFaultIsNamedWithItsFix(Consumer<FakeHost> setUp, boolean healthy, List<String> expected)
            throws IOException {
        try (FakeHost host = new FakeHost()) {
            setUp.accept(host);
            StringWriter out = new StringWriter();
            CheckReport report = new CheckReport(new PrintWriter(out, true));
            new HostChecks(host, report).run(host.devices(), true);
            report.printSummary();
            assertEquals(report.problems() == 0, healthy, out.toString());
            expected.forEach(part -> assertTrue(out.toString().contains(part), part + " is not in:\n" + out));
        }
    }

    private static void privileged(FakeHost host, String userMap) {
        host.roce()
                .limit("65536")
                .write("proc/self/status", "CapEff:\t0000000000004000")
                .write("proc/self/uid_map", userMap);
    }

    private static Object[] healthy(Consumer<FakeHost> setUp, String... expected) {
        return new Object[] {setUp, true, List.of(expected)};
    }

    private static Object[] unhealthy(Consumer<FakeHost> setUp, String... expected) {
        return new Object[] {setUp, false, List.of(expected)};
    }
}
