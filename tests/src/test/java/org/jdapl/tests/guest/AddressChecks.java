package org.jdapl.tests.guest;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** The address of scm on a second device. It adds a network interface, so it runs only in the guest. */
public final class AddressChecks {
    private static final String ADD_DEVICE = """
            ip link add rdma0 type dummy
            ip address add 203.0.113.1/24 dev rdma0
            ip link set rdma0 up
            rdma link add rxe9 type rxe netdev rdma0
            until grep -qs ffff:cb00:7101 /sys/class/infiniband/rxe9/ports/1/gids/[0-3]; do sleep 0.1; done
            """;

    @Test
    public void scmHasItsDevicesAddressAndListensOnTheFirstInterfaceToo() throws Exception {
        assertTrue(Files.exists(Path.of("/run/job/script")), "this is not the guest");
        assertEquals(
                new ProcessBuilder("timeout", "60", "sh", "-ec", ADD_DEVICE)
                        .inheritIO()
                        .start()
                        .waitFor(),
                0);
        Path conf = Files.writeString(
                Files.createTempFile("jdapl", ".conf"),
                "s u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 \"rxe9 1\" \"\"");
        PeerProcess child = PeerProcess.start("s", Map.of("DAT_OVERRIDE", conf.toString(), "DAPL_SCM_NETDEV", ""));
        try {
            child.run(server -> {
                assertEquals(server.adapter().address(), IaAddress.of("203.0.113.1"));
                for (String address : List.of("203.0.113.1", "192.0.2.1")) {
                    TestEndpoint client = server.sibling();
                    client.endpoint()
                            .connect(
                                    IaAddress.of(address), server.servicePoint().qualifier(), TIMEOUT);
                    server.useDepth(1);
                    server.accept();
                    client.expect(EventType.ESTABLISHED);
                    server.receive(8, 1);
                    client.send(8, 2);
                    client.expectSuccess(Operation.SEND, 2, 8);
                    server.expectSuccess(Operation.RECEIVE, 1, 8);
                }
            });
        } finally {
            child.kill();
        }
    }
}
