package org.jdapl.tests.guest;

import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.util.Map;
import java.util.function.IntFunction;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.SegmentList;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What each imitated card claims, and what happens at its limits. */
public final class CardLimitChecks extends CardCase {
    @DataProvider
    public static Object[] cards() {
        return new Object[] {"mlx5", "mlx5-sriov", "mlx4", "irdma", "bnxt_re", "qedr", "hfi1", "mana", "few-segments"};
    }

    @Test(dataProvider = "cards")
    public void capabilitiesAreThoseThatTheCardHas(String card) {
        imitate(card);
        Capabilities.assertAsExpected(Dat.query(SCM));
    }

    @Test
    public void cardThatStatesNoVendorAndNoLargestMessageCarriesData() {
        imitate("mana");
        TestEndpoint client = open(SCM);
        TestEndpoint server = client.sibling();
        client.connect(server);
        assertCarries(client, server, 5000);
    }

    @Test
    public void receiveQueueMayBeDeeperThanASendQueue() {
        imitate("mlx5-sriov");
        assertEquals(
                open(SCM)
                        .useEndpoint(options -> options.receiveDepth(16_000))
                        .options()
                        .receiveDepth(),
                16_000);
    }

    @Test
    public void unsupportedDeviceIsRefusedAtTheOpen() {
        imitate("efa");
        assertRefused(MODEL_NOT_SUPPORTED, () -> open(SCM), "rxe0 is not supported", "EFA", "reliable connections");
    }

    @Test
    public void iwarpCardOpensWithCmaAlone() {
        imitate("erdma");
        for (String entry : new String[] {SCM, UCM, MCM}) {
            assertRefused(MODEL_NOT_SUPPORTED, () -> open(entry), "rxe0 uses iWARP", "only cma");
        }
        assertFalse(open(CMA).adapter().attributes().supports(Capability.SEND_WAITS_FOR_RECEIVE));
    }

    @Test
    public void datagramManagersAreRefusedOnACardWithoutDatagrams() {
        imitate("qedr");
        for (String entry : new String[] {UCM, MCM}) {
            assertRefused(MODEL_NOT_SUPPORTED, () -> open(entry), "does not support datagrams", "scm or cma");
            assertRefused(MODEL_NOT_SUPPORTED, () -> Dat.query(entry), "does not support datagrams");
        }
    }

    @Test
    public void defaultsShrinkToTheCardButAValueThatWasSetDoesNot() {
        imitate("few-segments");
        TestEndpoint client = open(SCM, Map.of("dapl.wr.max", "8"));
        TestEndpoint server = client.sibling();
        EndpointOptions used = client.endpoint().options();
        assertEquals(used.maxSegments(), 3);
        assertEquals(used.requestDepth(), 8);
        assertEquals(used.rdmaReadsIn(), 4);
        assertRefused(INVALID_PARAMETER, () -> server.useEndpoint(options -> options.maxSegments(4)), "maxSegments");
        client.connect(server);
        assertCarries(client, server, 100);
    }

    @DataProvider
    public static Object[] mlx5UnderNewAndOldKernels() {
        return new Object[] {"mlx5", "mlx5-sriov"};
    }

    @Test(dataProvider = "mlx5UnderNewAndOldKernels")
    public void statedDepthCanBeHad(String card) {
        imitate(card);
        TestEndpoint client = open(SCM);
        for (int depth : new int[] {6296, client.adapter().attributes().maxQueueDepth()}) {
            TestEndpoint server = client.sibling();
            client.useEndpoint(options -> options.requestDepth(depth));
            client.connect(server);
            shim.card_observed("inline_sends");
            assertCarries(client, server, 60);
            assertEquals(shim.card_observed("inline_sends"), 1, "inlining at the depth " + depth);
        }
    }

    @Test
    public void depthThatLargeEntriesLeaveNoRoomForIsRefusedWithTheDepthThatWorks() {
        imitate("mlx5");
        TestEndpoint side = open(SCM);
        IntFunction<Endpoint> create =
                depth -> side.useEndpoint(options -> options.maxSegments(30).requestDepth(depth));
        // An entry has 704 bytes, the queue 2 MiB, and two entries are the library's own.
        assertRefused(
                INVALID_PARAMETER,
                () -> create.apply(8190).close(),
                "maxSegments 30",
                "room for a requestDepth of 2976");
        assertRefused(INVALID_PARAMETER, () -> create.apply(2977).close(), "room for a requestDepth of 2976");
        assertEquals(create.apply(2976).options().requestDepth(), 2976);
    }

    @DataProvider
    public static Object[] cardsWithFewerSegmentsForReads() {
        return new Object[] {"mlx4", "few-segments"};
    }

    @Test(dataProvider = "cardsWithFewerSegmentsForReads")
    public void readTakesAsManySegmentsAsAnyOperation(String card) {
        imitate(card);
        TestEndpoint client = open(SCM);
        TestEndpoint server = client.sibling();
        int count = client.adapter().attributes().maxSegments();
        client.useEndpoint(options -> options.maxSegments(count));
        client.connect(server);
        Contents.write(server.memory(), 0, 10L * count, 1);
        SegmentList segments = new SegmentList();
        for (int i = 0; i < count; i++) {
            segments.add(client.memory(), 10L * i, 10);
        }
        client.endpoint().postRdmaRead(segments, server.memory().remote(), 0, 1);
        client.expectSuccess(RDMA_READ, 1, 10L * count);
        Contents.assertHoldsOnly(client.memory(), 0, 10L * count, 1);
        Events.assertEmpty(client.events());
    }

    @Test(dataProvider = "managers")
    public void cardWithoutAtomicsConnectsOnAPortThatRequiresAGlobalRoute(String entry) {
        imitate("mlx5-sriov");
        TestEndpoint client = open(entry);
        TestEndpoint server = open(entry);
        client.connect(server);
        assertCarries(client, server, 100);
        assertCarries(server, client, 100);
    }

    @DataProvider
    public static Object[][] inlineLimits() {
        return new Object[][] {
            {"mlx5", Map.of(), 124},
            {"mlx5", Map.of("dapl.max.inline", "40"), 40},
            {"few-segments", Map.of(), 32},
            {"hfi1", Map.of(), 0}
        };
    }

    @Test(dataProvider = "inlineLimits")
    public void inlineDataIsWhatTheCardGrants(String card, Map<String, String> settings, int limit) {
        imitate(card);
        TestEndpoint client = open(SCM, settings);
        TestEndpoint server = client.sibling();
        client.connect(server);
        shim.card_observed("inline_sends");
        assertCarries(client, server, limit + 1);
        assertEquals(shim.card_observed("inline_sends"), 0);
        assertCarries(client, server, limit);
        assertEquals(shim.card_observed("inline_sends"), Math.min(limit, 1));
    }

    @Test
    public void shortMessageOfSeveralSegmentsArrivesWholeOnIntel() {
        imitate("irdma");
        TestEndpoint client = open(SCM);
        TestEndpoint server = client.sibling();
        client.connect(server);
        Contents.write(client.memory(), 0, 30, 1);
        server.receive(100, 1);
        client.endpoint().postSend(new SegmentList().add(client.memory(), 0, 10).add(client.memory(), 10, 20), 2);
        client.expectSuccess(SEND, 2, 30);
        server.expectSuccess(RECEIVE, 1, 30);
        Contents.assertHoldsOnly(server.memory(), 0, 30, 1);
    }

    @Test
    public void dispatchersShareOutTheCompletionVectors() {
        imitate("mlx5");
        TestEndpoint first = open(SCM);
        shim.card_observed("vectors");
        first.endpoint();
        first.sibling().endpoint();
        assertEquals(shim.card_observed("vectors"), 0b11, "the guest has a vector for each of its two CPUs");
    }
}
