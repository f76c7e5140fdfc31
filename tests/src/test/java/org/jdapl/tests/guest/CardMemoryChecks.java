package org.jdapl.tests.guest;

import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.DatObject;
import org.jdapl.internal.proxy.client.ProxyStatus;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Test;

/**
 * A card's queues as locked memory, and its limits through the proxy, which imitates the card that this JVM starts with:
 * {@code tests/verbs --card=mlx4 cma-mfo:CardMemoryChecks}.
 */
public final class CardMemoryChecks extends CardCase {
    private static final String PROXIED = CMA + "-mfo";
    private static final int MIB = 1 << 20;

    @Test
    public void queueThatPassesTheLimitOnLockedMemoryIsRefusedWithAdvice() {
        PeerProcess child = PeerProcess.start(
                SCM,
                Map.of("JDAPL_TEST_CARD", "mlx5"),
                List.of("prlimit", "--memlock=" + MIB, "setpriv", "--bounding-set=-ipc_lock"),
                List.of());
        try {
            child.run(side -> {
                assertRefused(INSUFFICIENT_RESOURCES, () -> side.useDepth(4000), "queue pair", MIB, "ulimit -l");
                side.useDepth(16);
            });
        } finally {
            child.kill();
        }
    }

    @Test
    public void proxyChargesQueuesAsPinnedMemory() {
        TestEndpoint side = open(PROXIED);
        long before = pinnedByClients();
        DatObject endpoint = side.useDepth(4000);
        long withEndpoint = pinnedByClients();
        assertTrue(withEndpoint - before >= 4000 * 320, "the endpoint has added " + (withEndpoint - before));
        DatObject queue = side.zone().createSharedReceiveQueue(4, 1);
        assertTrue(pinnedByClients() - withEndpoint >= 1024 * 32, "the SRQ has added too little");
        endpoint.close();
        queue.close();
        Waiting.until("the charges are refunded", () -> pinnedByClients() == before);
    }

    @Test
    public void proxyOffersNoMoreSegmentsThanAReadCanHave() {
        assertEquals(open(CMA).adapter().attributes().maxSegments(), 32);
        assertEquals(open(PROXIED).adapter().attributes().maxSegments(), 30);
    }

    private static long pinnedByClients() {
        return ProxyStatus.ask(Optional.empty()).clients().stream()
                .mapToLong(client -> client.holdings().pinnedBytes())
                .sum();
    }
}
