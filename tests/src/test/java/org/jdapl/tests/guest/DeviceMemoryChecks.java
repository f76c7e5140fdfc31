package org.jdapl.tests.guest;

import static org.jdapl.dat.Capability.DMA_BUF;
import static org.jdapl.dat.Capability.PEER_MEMORY;
import static org.jdapl.dat.CompletionStatus.LOCAL_PROTECTION;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Counter;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.tests.conformance.Accessor;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Device memory on imitated cards: {@code tests/verbs --card=mlx5 cma-mfo:DeviceMemoryChecks}. The shim aborts the process
 * where a card's library would touch such memory with the CPU.
 */
public final class DeviceMemoryChecks extends CardCase {
    /** The regions start inside the second page of their buffer. */
    private static final int START = 4096 + 24;

    private static final int LENGTH = 20_000;

    /** These lie on both sides of the limits for scatter-to-CQE, for inline data and for a packet. */
    private static final int[] SIZES = {1, 8, 32, 33, 64, 200, 8000};

    // What the shim observes of the last reliable queue pair
    private static final long SCATTERS = 1;
    private static final long DOES_NOT_SCATTER = 2;

    private GpuBuffer gpu;

    @BeforeMethod
    public void createBuffer() {
        gpu = own(new GpuBuffer());
    }

    @DataProvider
    public static Object[][] ways() {
        return new Object[][] {
            {"mlx5", SCM, false},
            {"mlx5", CMA, true},
            {"mlx5-sriov", UCM, false},
            {"irdma", SCM, false},
            {"bnxt_re", MCM, false}
        };
    }

    @Test(dataProvider = "ways")
    public void deviceMemoryTakesPartInEveryTransfer(String card, String entry, boolean byAddress) {
        imitate(card);
        if (byAddress) {
            own(FakeSysfs.withPeerMemoryDriver());
        }
        TestEndpoint owner = open(entry);
        TestEndpoint peer = open(entry);
        assertTrue(owner.adapter().attributes().supports(DMA_BUF));
        assertEquals(owner.adapter().attributes().supports(PEER_MEMORY), byAddress);
        LocalMemoryRegion region = byAddress
                ? owner.zone()
                        .registerPeerMemory(gpu.peerAddress() + START, LENGTH, LOCAL_WRITE, REMOTE_READ, REMOTE_WRITE)
                : register(owner, LOCAL_WRITE, REMOTE_READ, REMOTE_WRITE);
        owner.connect(peer);
        for (int size : SIZES) {
            assertFills(owner, region, peer, size);
            assertSupplies(owner, region, peer, size);
        }
    }

    @Test
    public void atomicsWorkOnDeviceMemoryAndReturnIntoIt() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        LocalMemoryRegion counter = register(peer, REMOTE_ATOMIC);
        LocalMemoryRegion result = register(owner, LOCAL_WRITE);
        owner.connect(peer);
        ByteBuffer words = gpu.bytes().order(ByteOrder.nativeOrder()).putLong(START, 40);
        owner.endpoint().postFetchAndAdd(result, 8, counter.remote(), 0, 2, 1);
        owner.expectSuccess(FETCH_AND_ADD, 1, 8);
        assertEquals(List.of(words.getLong(START), words.getLong(START + 8)), List.of(42L, 40L));
    }

    @Test
    public void shortMessageFillsASharedReceiveOfHostAndDeviceMemory() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        SharedReceiveQueue queue = owner.zone().createSharedReceiveQueue(4, 2);
        LocalMemoryRegion region = register(owner, LOCAL_WRITE);
        queue.postReceive(new SegmentList().add(owner.memory(), 0, 4).add(region, 0, 16), 1);
        owner.useEndpoint(options -> options.sharedReceiveQueue(queue));
        owner.connect(peer);
        Contents.write(peer.memory(), 0, 4, 1);
        Contents.write(peer.memory(), 4, 16, 2);
        peer.send(20, 2);
        owner.expectSuccess(RECEIVE, 1, 20);
        Contents.assertHoldsOnly(owner.memory(), 0, 4, 1);
        gpu.assertHoldsOnly(START, 16, 2);
    }

    @Test
    public void sendThatMixesHostAndDeviceMemoryIsNotInlined() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        LocalMemoryRegion region = register(owner);
        owner.connect(peer);
        gpu.write(START, 8, 3);
        peer.receive(16, 1);
        owner.endpoint().postSend(new SegmentList().add(owner.memory(), 0, 8).add(region, 0, 8), 2);
        owner.expectSuccess(SEND, 2, 16);
        peer.expectSuccess(RECEIVE, 1, 16);
        Contents.assertHoldsOnly(peer.memory(), 8, 8, 3);

        shim.card_observed("inline_sends");
        assertCarries(owner, peer, 100);
        assertEquals(
                shim.card_observed("inline_sends"), 1, "inline sends from allocated memory, within the granted size");
    }

    @Test
    public void datagramHasItsHeaderInHostMemoryAndItsBodyInDeviceMemory() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        AddressHandle toOwner = Datagrams.pair(peer, owner);
        LocalMemoryRegion region = register(owner, LOCAL_WRITE);
        SegmentList tooFew = new SegmentList().add(owner.memory(), 0, 39).add(region, 0, 100);
        assertRefused(MODEL_NOT_SUPPORTED, () -> owner.endpoint().postReceive(region, 0, 100, 1), "device memory", 40);
        assertRefused(MODEL_NOT_SUPPORTED, () -> owner.endpoint().postReceive(tooFew, 1), "device memory", 40);

        owner.endpoint()
                .postReceive(
                        new SegmentList()
                                .add(owner.memory(), 0, DATAGRAM_HEADER_BYTES)
                                .add(region, 0, 100),
                        1);
        Datagrams.send(peer, toOwner, 10, 5);
        AddressHandle back = owner.zone()
                .createAddressHandle(owner.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 10)
                        .sender());
        Contents.blank(peer.memory());
        peer.receive(100, 2);
        owner.endpoint().postSendTo(back, region, 0, 10, 3);
        peer.expectSuccess(RECEIVE, 2, DATAGRAM_HEADER_BYTES + 10);
        Contents.assertHolds(peer.memory(), DATAGRAM_HEADER_BYTES, 10, 5);
        gpu.assertHoldsOnly(START, 10, 5);
    }

    @Test
    public void headerThatASharedReceiveTakesInDeviceMemoryIsNotRead() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        SharedReceiveQueue queue = owner.zone().createSharedReceiveQueue(4, 1);
        queue.postReceive(register(owner, LOCAL_WRITE), 0, 100, 1);
        Datagrams.use(owner, options -> options.sharedReceiveQueue(queue));
        Datagrams.use(peer);
        Datagrams.send(peer, Datagrams.handle(peer, owner), 10, 5);
        IaAddress sender =
                owner.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 10).sender();
        assertNotEquals(sender, peer.endpoint().localAddress(), "only the header has the sender's GID");
        gpu.bytes().put(START, new byte[DATAGRAM_HEADER_BYTES]);
        gpu.assertHoldsOnly(START + DATAGRAM_HEADER_BYTES, 10, 5);
    }

    @Test
    public void cpuIsRefusedEveryAccess() {
        TestEndpoint side = open(SCM);
        LocalMemoryRegion host = side.memory();
        long pinned = side.adapter().counters().get(Counter.PINNED_BYTES);
        LocalMemoryRegion region = register(side, LOCAL_WRITE, REMOTE_READ);
        assertTrue(region.isDeviceMemory());
        assertFalse(host.isDeviceMemory());
        assertEquals(region.length(), LENGTH);
        assertEquals(region.privileges(), Set.of(LOCAL_WRITE, REMOTE_READ));
        assertEquals(side.adapter().counters().get(Counter.PINNED_BYTES), pinned);
        for (LocalMemoryRegion each :
                List.of(region, side.zone().registerDmaBuf(gpu.descriptor().number(), 0, 0))) {
            for (Accessor accessor : Accessor.values()) {
                assertRefused(MODEL_NOT_SUPPORTED, () -> accessor.use(each, 0), "device memory");
            }
        }
        for (Runnable access : List.<Runnable>of(
                () -> region.get(0, ByteBuffer.allocate(8)),
                () -> region.put(0, ByteBuffer.allocateDirect(8)),
                () -> region.asSegment(Object.class),
                () -> region.offsetOf(host.view(0, 8)),
                () -> region.put(0, host, 0, 8),
                () -> host.put(0, region, 0, 8))) {
            assertRefused(MODEL_NOT_SUPPORTED, access::run, "device memory");
        }
        gpu.assertHoldsOnly(0, 0, 0);
        region.close();
        assertRefused(INVALID_HANDLE, () -> region.getByte(0), "closed");
    }

    @Test
    public void privilegesHoldAndWindowsAreRefused() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        LocalMemoryRegion readable = register(owner, REMOTE_READ);
        LocalMemoryRegion writable = register(owner, LOCAL_WRITE);
        owner.connect(peer);
        MemoryWindow window = owner.zone().createMemoryWindow();
        assertRefused(
                MODEL_NOT_SUPPORTED,
                () -> owner.endpoint()
                        .postBind(window, writable, 0, 8, Set.of(REMOTE_READ), 1, CompletionFlags.DEFAULT),
                "device memory",
                "window");
        assertRefused(PRIVILEGES_VIOLATION, () -> owner.endpoint().postReceive(readable, 0, 8, 1), "LOCAL_WRITE");
        assertRefused(INVALID_PARAMETER, () -> owner.endpoint().postSend(readable, LENGTH, 1, 1), "outside");
        peer.endpoint().postRdmaWrite(peer.memory(), 0, 8, readable.remote(), 0, 2);
        peer.expectFailure(RDMA_WRITE, 2, REMOTE_ACCESS);
        gpu.assertHoldsOnly(0, 0, 0);
    }

    @Test
    public void descriptorStaysTheCallersAndMayBeClosedAtOnce() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        register(owner).close();
        assertEquals(
                gpu.descriptor().size(), GpuBuffer.SIZE, "the size, by the descriptor that a closed region has used");
        LocalMemoryRegion region = register(owner, LOCAL_WRITE, REMOTE_WRITE);
        gpu.descriptor().close();
        owner.connect(peer);
        assertFills(owner, region, peer, 8);
    }

    @Test
    public void receiveInARegionThatWasClosedFails() {
        TestEndpoint owner = open(SCM);
        TestEndpoint peer = open(SCM);
        LocalMemoryRegion region = register(owner, LOCAL_WRITE);
        owner.connect(peer);
        owner.endpoint().postReceive(region, 0, 8, 1);
        region.close();
        peer.send(8, 2);
        owner.expectFailure(RECEIVE, 1, LOCAL_PROTECTION);
        gpu.assertHoldsOnly(0, 0, 0);
    }

    @Test
    public void chunksAndOnDemandPagingDoNotApply() {
        imitate("mlx5-odp");
        TestEndpoint owner = open(
                SCM,
                Map.of(
                        "jdapl.reg.methods",
                        "odp",
                        "jdapl.odp.max.size",
                        "1",
                        "jdapl.chunk.threshold",
                        "1",
                        "jdapl.chunk.size",
                        "64K"));
        TestEndpoint peer = open(SCM);
        LocalMemoryRegion whole =
                owner.zone().registerDmaBuf(gpu.descriptor().number(), 0, GpuBuffer.SIZE, REMOTE_WRITE);
        owner.connect(peer);
        Contents.write(peer.memory(), 0, 100, 1);
        peer.endpoint()
                .postRdmaWrite(
                        peer.memory(),
                        0,
                        100,
                        RemoteRegion.fromTriplet(whole.remote().toTriplet()),
                        0,
                        1);
        peer.expectSuccess(RDMA_WRITE, 1, 100);
        gpu.assertHoldsOnly(0, 100, 1);
    }

    @Test
    public void badDescriptorsAndRangesAreRefusedByName() {
        ProtectionZone zone = open(SCM).zone();
        int descriptor = gpu.descriptor().number();
        assertRefused(INVALID_PARAMETER, () -> zone.registerDmaBuf(-1, 0, 8), "descriptor -1");
        assertRefused(INVALID_PARAMETER, () -> zone.registerDmaBuf(Integer.MAX_VALUE, 0, 8), Integer.MAX_VALUE);
        FileDescriptor file = own(FileDescriptor.open(Path.of("/bin/sh"), Libc.O_RDONLY));
        assertRefused(INVALID_PARAMETER, () -> zone.registerDmaBuf(file.number(), 0, 8), "not a dma-buf");
        long[][] ranges = {
            {-1, 8}, {0, -1}, {1, GpuBuffer.SIZE}, {GpuBuffer.SIZE + 1, 0}, {Long.MAX_VALUE, Long.MAX_VALUE}
        };
        for (long[] range : ranges) {
            assertRefused(
                    INVALID_PARAMETER,
                    () -> zone.registerDmaBuf(descriptor, range[0], range[1]),
                    range[0],
                    GpuBuffer.SIZE);
        }
        assertEquals(zone.registerDmaBuf(descriptor, GpuBuffer.SIZE - 1, 1).length(), 1);
    }

    @Test
    public void addressesThatAreNoPeerMemoryAreRefusedByName() {
        own(FakeSysfs.withPeerMemoryDriver());
        TestEndpoint side = open(SCM);
        ProtectionZone zone = side.zone();
        long host = RawMemory.addressOf(side.memory().view(0, 8));
        assertRefused(INVALID_PARAMETER, () -> zone.registerPeerMemory(host, 8, LOCAL_WRITE), "include host memory");
        assertRefused(
                INVALID_PARAMETER,
                () -> zone.registerPeerMemory(4096, 8),
                "0x1000",
                "no peer-memory driver recognizes");
        long[][] ranges = {{0, 8}, {-4096, 8}, {gpu.peerAddress(), -1}, {gpu.peerAddress(), Long.MAX_VALUE}};
        for (long[] range : ranges) {
            assertRefused(INVALID_PARAMETER, () -> zone.registerPeerMemory(range[0], range[1]), "must not overflow");
        }
    }

    @Test
    public void onlyAZoneWithDeviceMemoryGivesUpScatterToCqe() {
        TestEndpoint plain = open(SCM);
        TestEndpoint withDeviceMemory = plain.sibling();
        register(withDeviceMemory).close();
        withDeviceMemory.endpoint();
        assertEquals(shim.card_observed("scatter"), DOES_NOT_SCATTER);
        plain.endpoint();
        assertEquals(shim.card_observed("scatter"), SCATTERS);

        assertRefused(INVALID_STATE, () -> register(plain, LOCAL_WRITE), "before", "JDAPL_SCATTER_TO_CQE=0");
        assertTrue(register(plain, REMOTE_READ, REMOTE_WRITE).isDeviceMemory());
        assertTrue(register(withDeviceMemory, LOCAL_WRITE).isDeviceMemory());
    }

    @Test
    public void deviceMemoryMayComeAfterAnEndpointThatDoesNotScatter() {
        for (Map.Entry<String, String> cardAndSetting :
                Map.of("mlx5", "0", "irdma", "1").entrySet()) {
            imitate(cardAndSetting.getKey());
            TestEndpoint owner = open(SCM, Map.of("jdapl.scatter.to.cqe", cardAndSetting.getValue()));
            TestEndpoint peer = open(SCM);
            owner.connect(peer);
            assertFills(owner, register(owner, LOCAL_WRITE, REMOTE_WRITE), peer, 8);
        }
    }

    @Test
    public void variableOfTheLibraryTurnsScatterOffToo() {
        PeerProcess child = PeerProcess.start(SCM, Map.of("MLX5_SCATTER_TO_CQE", "0"));
        try {
            child.run(side -> {
                side.endpoint();
                int descriptor = loadShim().card_create_dma_buf(4096);
                assertTrue(side.zone()
                        .registerDmaBuf(descriptor, 0, 8, LOCAL_WRITE)
                        .isDeviceMemory());
            });
        } finally {
            child.kill();
        }
    }

    @DataProvider
    public static Object[][] lacks() {
        return new Object[][] {
            {"mlx5", SCM, "ibv_reg_dmabuf_mr", "rdma-core 34", "modprobe nvidia-peermem"},
            {"mlx5", SCM, "mlx5dv_is_supported", "libmlx5", "libmlx5"},
            {"mlx4", SCM, "", "Linux 5.12", "driver is mlx5"},
            {"hfi1", SCM, "", "driver must support this call", "driver is mlx5"},
            {"mlx5", CMA + "-mfo", "", "proxy", "proxy"}
        };
    }

    @Test(dataProvider = "lacks")
    public void refusalNamesWhatIsMissing(
            String card, String entry, String hidden, String forDmaBuf, String forPeerMemory) {
        imitate(card);
        shim.card_hide_symbol(hidden);
        own(() -> shim.card_hide_symbol(""));
        TestEndpoint side = open(entry);
        assertFalse(side.adapter().attributes().supports(DMA_BUF));
        assertFalse(side.adapter().attributes().supports(PEER_MEMORY));
        assertRefused(MODEL_NOT_SUPPORTED, () -> register(side), DMA_BUF, forDmaBuf);
        assertRefused(
                MODEL_NOT_SUPPORTED,
                () -> side.zone().registerPeerMemory(gpu.peerAddress(), 8),
                PEER_MEMORY,
                forPeerMemory);
    }

    @Test
    public void doctorSaysWhatIsMissingAndFindsNoFaultInThat() throws IOException, InterruptedException {
        ProcessBuilder command =
                Jvm.command("org.jdapl.tools.Main").redirectErrorStream(true).redirectOutput(Redirect.PIPE);
        command.command().addAll(List.of("doctor", "--timeout", "120", "-P", SCM));
        command.environment().put("JDAPL_TEST_CARD", "mlx5");
        Process doctor = command.start();
        String report = new String(doctor.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(doctor.waitFor(), 0, report);
        assertEquals(
                report.lines().filter(line -> line.contains("device memory")).toList(),
                List.of(
                        "ok       rxe0 device memory: has the capability DMA_BUF",
                        "skipped  rxe0 device memory: no PEER_MEMORY: no peer-memory driver is loaded; for an NVIDIA GPU, run"
                                + " 'modprobe nvidia-peermem'"),
                report);
    }

    private LocalMemoryRegion register(TestEndpoint side, Privilege... privileges) {
        return side.zone().registerDmaBuf(gpu.descriptor().number(), START, LENGTH, privileges);
    }

    /** Fills device memory by a receive that just fits, by a long one, by a read, and by the peer's write. */
    private void assertFills(TestEndpoint owner, LocalMemoryRegion region, TestEndpoint peer, int size) {
        Contents.write(peer.memory(), 0, size, size);
        for (int room : new int[] {size, LENGTH - 3}) {
            owner.endpoint().postReceive(region, 3, room, 1);
            peer.send(size, 2);
            peer.expectSuccess(SEND, 2, size);
            owner.expectSuccess(RECEIVE, 1, size);
            gpu.assertHoldsOnly(START + 3, size, size);
        }
        owner.endpoint().postRdmaRead(region, 5, size, peer.memory().remote(), 0, 3);
        owner.expectSuccess(RDMA_READ, 3, size);
        gpu.assertHoldsOnly(START + 5, size, size);
        peer.endpoint()
                .postRdmaWrite(
                        peer.memory(),
                        0,
                        size,
                        RemoteRegion.unpack(region.remote().pack()),
                        LENGTH - size,
                        4);
        peer.expectSuccess(RDMA_WRITE, 4, size);
        gpu.assertHoldsOnly(START + LENGTH - size, size, size);
    }

    /** Takes bytes from device memory by a send, by a write, and by the peer's read. */
    private void assertSupplies(TestEndpoint owner, LocalMemoryRegion region, TestEndpoint peer, int size) {
        gpu.write(START + 7, size, size + 1);
        Contents.blank(peer.memory());
        peer.receive(size, 1);
        owner.endpoint().postSend(region, 7, size, 2);
        owner.expectSuccess(SEND, 2, size);
        peer.expectSuccess(RECEIVE, 1, size);
        Contents.assertHoldsOnly(peer.memory(), 0, size, size + 1);

        Contents.blank(peer.memory());
        owner.endpoint().postRdmaWrite(region, 7, size, peer.memory().remote(), 1, 3);
        owner.expectSuccess(RDMA_WRITE, 3, size);
        Contents.assertHoldsOnly(peer.memory(), 1, size, size + 1);

        Contents.blank(peer.memory());
        peer.endpoint().postRdmaRead(peer.memory(), 2, size, region.remote(7, size), 0, 4);
        peer.expectSuccess(RDMA_READ, 4, size);
        Contents.assertHoldsOnly(peer.memory(), 2, size, size + 1);
        gpu.assertHoldsOnly(START + 7, size, size + 1);
    }
}
