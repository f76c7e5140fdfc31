package org.jdapl.tests.guest;

import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Topology;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Where pages really lie, in a guest that has a CPU on each of two nodes:
 * {@code JDAPL_GUEST_NUMA=1 tests/verbs --card=mlx5 cma-mfo:NumaChecks}. The guest is x86-64, and so are the numbers here.
 */
public final class NumaChecks extends CardCase {
    private static final String SETTING = "jdapl.numa.node";
    private static final int PAGE = 4096;
    private static final int SIZE = 4 << 20;

    private static final int SYS_MBIND = 237;
    private static final long SYS_SET_MEMPOLICY = 238;
    private static final long SYS_SECCOMP = 317;

    @BeforeMethod
    public void requireTwoNodes() {
        assertEquals(Topology.HERE.allowedNodes().toString(), "{0, 1}", "the nodes; set JDAPL_GUEST_NUMA=1");
    }

    @DataProvider
    public static Object[] nodes() {
        return new Object[] {0, 1};
    }

    /** Linux by itself would choose the node of the thread, which is the other one. */
    @Test(dataProvider = "nodes")
    public void allocatedMemoryLiesOnTheCardsNode(int node) {
        own(FakeSysfs.withCardOnNode(node));
        onCpu(1 - node, () -> {
            TestEndpoint side = open(SCM);
            assertEquals(nodeInForce(side), Integer.toString(node));
            assertEquals(nodesOf(side.zone().allocate(SIZE, LOCAL_WRITE)), Set.of(node));
            assertEquals(nodesOf(side.zone().allocate(1)), Set.of(node));
            ProtectionZone chunked = open(SCM, Map.of("jdapl.chunk.threshold", "1M", "jdapl.chunk.size", "1M"))
                    .zone();
            assertEquals(nodesOf(chunked.allocate(SIZE, LOCAL_WRITE)), Set.of(node));
            assertEquals(nodesOf(open(CMA + "-mfo").zone().allocate(SIZE, LOCAL_WRITE)), Set.of(node));
        });
    }

    @Test
    public void settingOverridesTheCard() {
        own(FakeSysfs.withCardOnNode(1));
        onCpu(
                1,
                () -> assertEquals(
                        nodesOf(open(SCM, Map.of(SETTING, "0")).zone().allocate(SIZE)), Set.of(0)));
        onCpu(0, () -> assertPlacesNothing(open(SCM, Map.of(SETTING, "None"))));
    }

    @Test
    public void cardWithoutANodeGetsNoPlacement() {
        onCpu(0, () -> assertPlacesNothing(open(SCM)));
        own(FakeSysfs.withCardOnNode(-1));
        onCpu(0, () -> assertPlacesNothing(open(SCM)));
    }

    @Test
    public void sharedMemoryDeviceFollowsTheSetting() throws IOException {
        Path conf = Files.writeString(
                Files.createTempFile("jdapl", ".conf"),
                "s u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 \"scif0 1\" \"\"");
        System.setProperty(SETTING, "1");
        InterfaceAdapter adapter = own(Registry.load(conf).open("s"));
        onCpu(0, () -> {
            for (Privilege privilege : List.of(LOCAL_WRITE, REMOTE_WRITE)) {
                assertEquals(nodesOf(adapter.createProtectionZone().allocate(SIZE, privilege)), Set.of(1));
            }
        });
    }

    @Test
    public void defaultGivesWayToAPolicyOfTheProcessAndANumberDoesNot() {
        own(FakeSysfs.withCardOnNode(1));
        onCpu(1, () -> {
            // This is what numactl --membind=0 does.
            assertEquals(Libc.get().syscall(SYS_SET_MEMPOLICY, 2, words(1), Long.SIZE, 0), 0);
            assertPlacesNothing(open(SCM));
            assertEquals(nodesOf(open(SCM, Map.of(SETTING, "1")).zone().allocate(SIZE)), Set.of(1));
        });
    }

    @Test
    public void refusedMbindFailsOnlyANodeThatWasAskedFor() {
        own(FakeSysfs.withCardOnNode(1));
        onCpu(0, () -> {
            forbidMbindOnThisThread();
            assertPlacesNothing(open(SCM));
            assertRefused(
                    MODEL_NOT_SUPPORTED, () -> open(SCM, Map.of(SETTING, "1")), "JDAPL_NUMA_NODE", "mbind", "SYS_NICE");
        });
    }

    @Test
    public void nodeThatDoesNotExistIsRefused() {
        assertRefused(INVALID_PARAMETER, () -> open(SCM, Map.of(SETTING, "2")), "JDAPL_NUMA_NODE", "0, 1");
    }

    @Test
    public void fullNodeOverflowsToTheOther() {
        ProtectionZone zone = open(SCM, Map.of(SETTING, "1")).zone();
        onCpu(0, () -> {
            // Each node has 1.5 GiB, and Soft-RoCE registers at most 1 GiB at once.
            Set<Integer> first = nodesOf(zone.allocate(780L << 20, LOCAL_WRITE));
            Set<Integer> second = nodesOf(zone.allocate(780L << 20, LOCAL_WRITE));
            assertTrue(first.contains(1) && second.contains(0), "the nodes are " + first + " and then " + second);
        });
    }

    /** The shim reports on-demand paging, and Soft-RoCE's pinning stands for the card's first touch. */
    @Test
    public void onDemandMemoryIsPlacedUnlessItHasAPolicyAndPinnedMemoryIsNot() {
        own(FakeSysfs.withCardOnNode(1));
        imitate("mlx5-odp");
        onCpu(0, () -> {
            ProtectionZone onDemand =
                    open(SCM, Map.of("jdapl.reg.methods", "odp")).zone();
            assertEquals(nodesOf(onDemand.register(untouched(NumaPolicy.NONE), LOCAL_WRITE)), Set.of(1));
            assertEquals(nodesOf(onDemand.register(untouched(NumaPolicy.preferring(0)), LOCAL_WRITE)), Set.of(0));
            assertEquals(nodesOf(open(SCM).zone().register(untouched(NumaPolicy.NONE), LOCAL_WRITE)), Set.of(0));
        });
    }

    @Test
    public void closedRegionsBetweenOpenOnesAddNoMappings() throws IOException {
        ProtectionZone zone = open(SCM, Map.of(SETTING, "1")).zone();
        List<LocalMemoryRegion> regions = new ArrayList<>();
        List<ByteBuffer> views = new ArrayList<>();
        int before = Files.readAllLines(Path.of("/proc/self/maps")).size();
        for (int i = 0; i < 400; i++) {
            regions.add(zone.allocate(PAGE, LOCAL_WRITE));
            views.add(regions.get(i).view(0, 1));
        }
        for (int i = 0; i < regions.size(); i += 2) {
            regions.get(i).close();
        }
        int added = Files.readAllLines(Path.of("/proc/self/maps")).size() - before;
        assertTrue(added < views.size() / 4, added + " mappings were added");
    }

    /** Runs on a new thread, so that its affinity, policy and filter end with it. */
    private static void onCpu(int cpu, Runnable body) {
        Background.run(() -> {
                    Topology.bindThisThread(cpu);
                    body.run();
                })
                .result();
    }

    /** The calling thread gets its pages from node 0. */
    private static void assertPlacesNothing(TestEndpoint side) {
        assertNull(nodeInForce(side));
        assertEquals(nodesOf(side.zone().allocate(SIZE, LOCAL_WRITE)), Set.of(0));
    }

    private static String nodeInForce(TestEndpoint side) {
        return side.adapter().attributes().named().get("JDAPL_NUMA_NODE");
    }

    private static ByteBuffer untouched(NumaPolicy policy) {
        Mapping mapping = Mapping.anonymous(SIZE).place(policy);
        return mapping.view(mapping.address(), SIZE);
    }

    /** Touches about a thousand of a region's pages, and asks the kernel where they are. */
    private static Set<Integer> nodesOf(LocalMemoryRegion region) {
        Set<Integer> nodes = new TreeSet<>();
        long address = RawMemory.addressOf(region.view(0, 1));
        for (long offset = 0; offset < region.length(); offset += Math.max(PAGE, region.length() / 1024)) {
            region.putByte(offset, (byte) 1);
            int[] node = {-1};
            // With MPOL_F_NODE and MPOL_F_ADDR, the mode is the page's node.
            assertEquals(Libc.get().get_mempolicy(node, address + offset, 3), 0);
            nodes.add(node[0]);
        }
        return nodes;
    }

    /** Installs a seccomp filter that answers mbind with EPERM, as Docker's does. */
    private void forbidMbindOnThisThread() {
        // The instructions load the call's number, compare it, return EPERM, and allow.
        long filter =
                words(0x20, ((long) SYS_MBIND << 32) | 0x0100_0015, 0x0005_0001_0000_0006L, 0x7fff_0000_0000_0006L);
        assertEquals(Libc.get().syscall(SYS_SECCOMP, 1, 0, words(4, filter), 0), 0);
    }

    /** Returns the address of some words, which stay there until the case ends. */
    private long words(long... values) {
        ByteBuffer words = ByteBuffer.allocateDirect(values.length * Long.BYTES).order(ByteOrder.nativeOrder());
        words.asLongBuffer().put(values);
        own(words::clear);
        return RawMemory.addressOf(words);
    }
}
