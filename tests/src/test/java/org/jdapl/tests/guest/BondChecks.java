package org.jdapl.tests.guest;

import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.tests.guest.CardPortChecks.shell;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** A failover of the kernel's own bond under a cma connection. It leaves a device behind, so it runs last in its guest. */
public final class BondChecks {
    /** The kernel tells rdma_cm of a failover only if the bond's Ethernet address changes with it. */
    private static final String ADD_BOND = """
            ip link add bond9 type bond mode active-backup fail_over_mac active
            for link in link0 link1; do ip link add $link master bond9 type dummy; done
            ip address add 203.0.113.65/26 dev bond9
            ip link set bond9 up
            rdma link add rxe8 type rxe netdev bond9
            until grep -qs ffff:cb00:7141 /sys/class/infiniband/rxe8/ports/1/gids/[0-7]; do sleep 0.1; done
            """;

    /** The kernel logs a line for each id that it tells: two connections' ends and the listener. */
    private static final String FAIL_OVER = """
            ip link set bond9 type bond active_slave link1
            until [ $(dmesg | grep -c 'RDMA CM addr change for ndev bond9') -ge 3 ]; do sleep 0.1; done
            """;

    @Test
    public void connectionOutlivesAFailover() throws Exception {
        shell(ADD_BOND);
        Path conf = Files.writeString(
                Files.createTempFile("jdapl", ".conf"),
                "c u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"bond9 0\" \"\"");
        try (InterfaceAdapter adapter = Registry.load(conf).open("c");
                TestEndpoint client = new TestEndpoint(adapter);
                TestEndpoint server = new TestEndpoint(adapter)) {
            client.connect(server);
            shell(FAIL_OVER);
            // Soft-RoCE, unlike a card, loses its path with the Ethernet address, so nothing is sent here.
            client.endpoint().disconnect();
            client.expectEnd(DISCONNECTED);
            server.endpoint().disconnect();
            server.expectEnd(DISCONNECTED);
        }
    }
}
