package org.jdapl.tests.guest;

import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** A device that gives this process no more objects. It creates a control group, so it runs only in the guest. */
public final class DeviceLimitChecks {
    private static final String ENTRY = "ofa-v2-rxe0-1s";
    private static final Path ROOT = Path.of("/sys/fs/cgroup");
    private static final Path GROUP = ROOT.resolve("jdapl");

    @BeforeClass
    public void enterAControlGroup() throws Exception {
        assertTrue(Files.exists(Path.of("/run/job/script")), "this is not the guest");
        LinkChecks.run("mount", "-t", "cgroup2", "none", ROOT.toString());
        Files.writeString(ROOT.resolve("cgroup.subtree_control"), "+rdma");
        moveTo(Files.createDirectory(GROUP));
    }

    @AfterClass
    public void leaveIt() throws IOException {
        moveTo(ROOT);
    }

    @Test
    public void limitRefusesEachCreationAndSparesTheConnection() throws IOException {
        try (TestEndpoint client = TestEndpoint.open(ENTRY);
                TestEndpoint server = new TestEndpoint(client.adapter())) {
            InterfaceAdapter adapter = client.adapter();
            ProtectionZone zone = client.zone();
            client.connect(server);
            exchange(client, server);
            List<Supplier<DatObject>> creations = List.of(
                    adapter::createProtectionZone,
                    () -> zone.allocate(8),
                    zone::createMemoryWindow,
                    () -> zone.createSharedReceiveQueue(4, 1),
                    () -> zone.createEndpoint(
                            EndpointOptions.builder(client.events()).build()));
            String before = Files.readString(GROUP.resolve("rdma.current"));

            limit("hca_handle=1 hca_object=1");
            try {
                for (Supplier<DatObject> creation : creations) {
                    assertRefused(
                            INSUFFICIENT_RESOURCES,
                            () -> creation.get().close(),
                            "hca_object=1",
                            GROUP.resolve("rdma.max"));
                }
                assertRefused(INSUFFICIENT_RESOURCES, () -> Dat.open(ENTRY), "hca_handle=1");
                assertEquals(Files.readString(GROUP.resolve("rdma.current")), before);
                exchange(client, server);
            } finally {
                limit("hca_handle=max hca_object=max");
            }

            creations.forEach(creation -> creation.get().close());
            Dat.open(ENTRY).close();
            Events.assertEmpty(adapter.asyncDispatcher());
        }
    }

    private static void exchange(TestEndpoint client, TestEndpoint server) {
        server.receive(8, 1);
        client.send(8, 2);
        client.expectSuccess(Operation.SEND, 2, 8);
        server.expectSuccess(Operation.RECEIVE, 1, 8);
    }

    private static void limit(String limits) throws IOException {
        Files.writeString(GROUP.resolve("rdma.max"), "rxe0 " + limits);
    }

    private static void moveTo(Path group) throws IOException {
        Files.writeString(
                group.resolve("cgroup.procs"),
                Long.toString(ProcessHandle.current().pid()));
    }
}
