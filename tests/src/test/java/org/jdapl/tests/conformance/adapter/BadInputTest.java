package org.jdapl.tests.conformance.adapter;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.dat.ReturnType.PROTECTION_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.Layout;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A refused call names its cause and changes nothing. */
@Test(groups = Groups.CM)
public final class BadInputTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public BadInputTest(String entry) {
        super(entry);
    }

    @Test
    public void fileOfAnotherFileSystemIsNotMapped() {
        Path inRuntimeImage = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/etc/passwd");
        DatException exception =
                expectThrows(DatException.class, () -> local.zone().map(inRuntimeImage));
        assertEquals(exception.type(), INVALID_PARAMETER);
    }

    @Test(dataProvider = "transfers")
    public void requestWithBadMemoryIsRefused(Transfer transfer) {
        require(transfer);
        local.useDepth(1);
        local.connect(remote);
        RemoteRegion target = remote.memory().remote();
        RequestBatch batch = local.endpoint().createBatch();
        assertBadListsRefused(list -> transfer.post(local.endpoint(), list, target, 0, 1, DEFAULT));
        assertBadListsRefused(list -> transfer.add(batch, list, target, 0, 1, DEFAULT));
        assertBadRangesRefused(
                (region, offset, length) -> transfer.post(local.endpoint(), region, offset, length, target, 1));
        assertEquals(batch.size(), 0);
        assertConnectionWorks();
    }

    @Test
    public void receiveWithBadMemoryIsRefused() {
        local.useDepth(1);
        local.connect(remote);
        assertBadListsRefused(list -> local.endpoint().postReceive(list, 1));
        assertBadRangesRefused((region, offset, length) -> local.endpoint().postReceive(region, offset, length, 1));
        local.receive(8, 2);
        remote.send(8, 3);
        local.expectSuccess(RECEIVE, 2, 8);
    }

    @Test
    public void landingInMemoryNeedsLocalWrite() {
        local.connect(remote);
        LocalMemoryRegion source = local.zone().allocate(8, REMOTE_READ);
        SegmentList list = new SegmentList().add(local.memory(), 0, 8).add(source, 0, 8);
        assertRefused(PRIVILEGES_VIOLATION, () -> local.endpoint().postReceive(source, 0, 8, 1), LOCAL_WRITE);
        assertRefused(PRIVILEGES_VIOLATION, () -> local.endpoint().postReceive(list, 1), LOCAL_WRITE);
        require(Transfer.READ);
        RemoteRegion target = remote.memory().remote();
        assertRefused(
                PRIVILEGES_VIOLATION, () -> local.endpoint().postRdmaRead(source, 0, 8, target, 0, 1), LOCAL_WRITE);
        assertRefused(
                PRIVILEGES_VIOLATION,
                () -> local.endpoint().createBatch().rdmaRead(list, target, 0, 1, DEFAULT),
                LOCAL_WRITE);
        assertConnectionWorks();
    }

    @DataProvider
    public static Object[] rdmaTransfers() {
        return EnumSet.complementOf(EnumSet.of(Transfer.MESSAGE)).toArray();
    }

    @Test(dataProvider = "rdmaTransfers")
    public void rangeOutsideTheRemoteRegionIsRefused(Transfer transfer) {
        require(transfer);
        local.connect(remote);
        RemoteRegion target = remote.memory().remote().slice(0, 100);
        Contents.write(local.memory(), 0, 200, 1);
        SegmentList list = new SegmentList().add(local.memory(), 0, 4).add(local.memory(), 4, 4);
        for (long offset : new long[] {93, -1, Long.MAX_VALUE}) {
            assertRefused(
                    LENGTH_ERROR, () -> transfer.post(local.endpoint(), list, target, offset, 1, DEFAULT), offset, 100);
            assertRefused(
                    LENGTH_ERROR,
                    () -> transfer.add(local.endpoint().createBatch(), list, target, offset, 1, DEFAULT),
                    offset);
        }
        assertRefused(LENGTH_ERROR, () -> transfer.post(local.endpoint(), local.memory(), 0, 101, target, 1), 101, 100);
        Contents.assertBlank(remote.memory());
        assertConnectionWorks();
    }

    @Test(dataProvider = "transfers")
    public void transferAboveTheLimitIsRefused(Transfer transfer) {
        require(transfer);
        long limit = attributes().maxTransferSize();
        int segments = attributes().maxSegments();
        local.useEndpoint(options -> options.maxSegments(segments));
        local.connect(remote);
        // The segments repeat one region, whose pages are never touched.
        LocalMemoryRegion part = local.zone().allocate(limit / segments + 1, local.readTargetPrivileges());
        SegmentList list = new SegmentList();
        IntStream.range(0, segments).forEach(i -> list.add(part, 0, part.length()));
        RemoteRegion target = RemoteRegion.of(
                remote.memory().remote().address(),
                2 * limit,
                remote.memory().remote().key());
        assertRefused(LENGTH_ERROR, () -> transfer.post(local.endpoint(), list, target, 0, 1, DEFAULT), limit);
        assertConnectionWorks();
    }

    @Test(dataProvider = "transfers")
    public void transferWorksOrIsRefusedAsTheAdapterDeclares(Transfer transfer) {
        local.connect(remote);
        Runnable post = () -> transfer.post(
                local.endpoint(), local.memory(), 0, 8, remote.memory().remote(), 1);
        if (transfer.isSupported(attributes())) {
            transfer.prepareTarget(remote, 0, 8, 1);
            post.run();
            local.expectSuccess(transfer.operation(), 1, 8);
        } else {
            assertRefused(MODEL_NOT_SUPPORTED, post::run);
            assertConnectionWorks();
        }
    }

    @Test
    public void endpointWithNoReadsOutCannotRead() {
        require(Transfer.READ);
        local.useEndpoint(options -> options.rdmaReadsOut(0));
        local.connect(remote);
        DatException exception = expectThrows(
                DatException.class,
                () -> local.endpoint()
                        .postRdmaRead(local.memory(), 0, 8, remote.memory().remote(), 0, 1));
        assertTrue(exception.getMessage().contains("rdmaReadsOut"), exception.getMessage());
        assertConnectionWorks();
    }

    @Test
    public void callsInTheWrongStateAreRefused() {
        Endpoint endpoint = local.endpoint();
        assertRequestsRefused(EndpointState.UNCONNECTED);
        assertRefused(INVALID_STATE, endpoint::disconnect, EndpointState.UNCONNECTED);
        assertRefused(INVALID_STATE, () -> endpoint.disconnectGracefully(TIMEOUT), EndpointState.UNCONNECTED);
        local.startConnect(remote.servicePoint());
        assertRequestsRefused(EndpointState.ACTIVE_CONNECTION_PENDING);
        assertRefused(
                INVALID_STATE,
                () -> local.startConnect(remote.servicePoint()),
                EndpointState.ACTIVE_CONNECTION_PENDING);
        remote.accept();
        local.expect(ESTABLISHED);
        assertRefused(INVALID_STATE, () -> local.startConnect(remote.servicePoint()), EndpointState.CONNECTED);
        assertConnectionWorks();
        endpoint.disconnect();
        local.expectEnd(DISCONNECTED);
        assertRefused(INVALID_STATE, () -> local.startConnect(remote.servicePoint()), EndpointState.DISCONNECTED);
    }

    @Test
    public void refusedConnectLeavesTheEndpointUnconnected() {
        Endpoint endpoint = local.endpoint();
        IaAddress address = remote.adapter().address();
        long qualifier = remote.servicePoint().qualifier();
        int limit = attributes().maxPrivateDataSize();
        assertRefused(
                INVALID_PARAMETER,
                () -> endpoint.connect(address, qualifier, TIMEOUT, new byte[limit + 1]),
                "private data",
                limit,
                limit + 1);
        assertRefused(INVALID_PARAMETER, () -> endpoint.connect(address, qualifier, Duration.ZERO), "timeout");
        assertRefused(INVALID_PARAMETER, () -> endpoint.connect(address, qualifier, Duration.ofSeconds(-1)), "timeout");
        assertRefused(INVALID_PARAMETER, () -> endpoint.connect(address, 0, TIMEOUT), "qualifier");
        assertEquals(endpoint.state(), EndpointState.UNCONNECTED);
        assertEquals(endpoint.remoteAddress(), Optional.empty());
        endpoint.connect(address, qualifier, Duration.ofSeconds(Long.MAX_VALUE));
        remote.accept();
        local.expect(ESTABLISHED);
    }

    @Test
    public void refusedAnswerLeavesTheRequestOpen() {
        TestEndpoint connected = remote.sibling();
        local.sibling().connect(connected);
        Endpoint closed = remote.sibling().endpoint();
        closed.close();
        local.startConnect(remote.servicePoint());
        ConnectionRequest request = remote.nextRequest();
        int limit = attributes().maxPrivateDataSize();
        assertRefused(
                INVALID_PARAMETER, () -> request.accept(remote.endpoint(), new byte[limit + 1]), "private data", limit);
        assertRefused(INVALID_PARAMETER, () -> request.reject(new byte[limit + 1]), "private data", limit);
        assertRefused(INVALID_STATE, () -> request.accept(connected.endpoint()), EndpointState.CONNECTED);
        assertRefused(INVALID_HANDLE, () -> request.accept(closed), "closed");
        assertRefused(INVALID_HANDLE, () -> request.accept(local.sibling().endpoint()), "adapter");
        assertFalse(request.isClosed());
        request.accept(remote.endpoint());
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void endpointOptionsOutOfRangeAreRefused() {
        AdapterAttributes limits = attributes();
        assertOptionRefused("requestDepth", EndpointOptions.Builder::requestDepth, 0, limits.maxQueueDepth() + 1);
        assertOptionRefused("receiveDepth", EndpointOptions.Builder::receiveDepth, 0, limits.maxQueueDepth() + 1);
        assertOptionRefused("maxSegments", EndpointOptions.Builder::maxSegments, 0, limits.maxSegments() + 1);
        assertOptionRefused("rdmaReadsIn", EndpointOptions.Builder::rdmaReadsIn, -1, limits.maxRdmaReads() + 1);
        assertOptionRefused("rdmaReadsOut", EndpointOptions.Builder::rdmaReadsOut, -1, limits.maxRdmaReads() + 1);
    }

    @Test
    public void dispatcherArgumentsOutOfRangeAreRefused() {
        int tooMany = attributes().maxDispatcherCapacity() + 1;
        assertRefused(INVALID_PARAMETER, () -> local.newDispatcher(0), "capacity", 0);
        assertRefused(INVALID_PARAMETER, () -> local.newDispatcher(tooMany), "capacity", tooMany);
        queueCompletions(1);
        EventDispatcher events = local.events();
        int aboveCapacity = events.capacity() + 1;
        assertRefused(INVALID_PARAMETER, () -> events.await(0, QUIET), "threshold", 0);
        assertRefused(INVALID_PARAMETER, () -> events.await(aboveCapacity, QUIET), "threshold", aboveCapacity);
        assertRefused(INVALID_PARAMETER, () -> events.poll(event -> {}, 0), "limit", 0);
        assertRefused(INVALID_PARAMETER, () -> events.await(event -> {}, 0, QUIET), "limit", 0);
        assertRefused(INVALID_PARAMETER, () -> local.adapter().createPublicServicePoint(0, events), "qualifier");
        local.expectSuccess(RDMA_WRITE, 0, 8);
    }

    @Test
    public void dispatcherThatIsClosedOrOfAnotherAdapterIsRefused() {
        EventDispatcher closed = local.newDispatcher(1);
        closed.close();
        Map.of("closed", closed, "adapter", remote.events()).forEach((cause, events) -> {
            assertRefused(INVALID_HANDLE, () -> local.useEndpoint(options -> options.requestDispatcher(events)), cause);
            assertRefused(INVALID_HANDLE, () -> local.useEndpoint(options -> options.receiveDispatcher(events)), cause);
            assertRefused(
                    INVALID_HANDLE, () -> local.useEndpoint(options -> options.connectionDispatcher(events)), cause);
            assertRefused(INVALID_HANDLE, () -> local.listen(events), cause);
            assertRefused(INVALID_HANDLE, () -> local.newNotificationObject(events), cause);
        });
    }

    private interface RangeUse {
        void on(LocalMemoryRegion region, long offset, long length);
    }

    private void assertBadRangesRefused(RangeUse use) {
        LocalMemoryRegion memory = local.memory();
        for (long[] range : new long[][] {
            {TestEndpoint.MEMORY - 7, 8}, {-1, 8}, {0, -1}, {Long.MAX_VALUE, 8}, {TestEndpoint.MEMORY + 1, 0}
        }) {
            assertRefused(
                    INVALID_PARAMETER,
                    () -> use.on(memory, range[0], range[1]),
                    range[0],
                    range[1],
                    TestEndpoint.MEMORY);
        }
        LocalMemoryRegion closed = local.zone().allocate(8, LOCAL_WRITE);
        closed.close();
        assertRefused(INVALID_HANDLE, () -> use.on(closed, 0, 8), "closed");
        assertRefused(PROTECTION_VIOLATION, () -> use.on(local.sibling().memory(), 0, 8), "zone");
        assertRefused(INVALID_HANDLE, () -> use.on(remote.memory(), 0, 8), "adapter");
    }

    private void assertBadListsRefused(Consumer<SegmentList> use) {
        assertBadRangesRefused((region, offset, length) ->
                use.accept(new SegmentList().add(local.memory(), 0, 8).add(region, offset, length)));
        SegmentList five = new Layout(1, 1, 1, 1, 1, 1).segments(local.memory());
        assertRefused(INVALID_PARAMETER, () -> use.accept(five), "segments", 5, 4);
    }

    private void assertRequestsRefused(EndpointState state) {
        for (Transfer transfer : Transfer.values()) {
            if (transfer.isSupported(attributes())) {
                assertRefused(
                        INVALID_STATE,
                        () -> transfer.post(
                                local.endpoint(),
                                local.memory(),
                                0,
                                8,
                                remote.memory().remote(),
                                1),
                        state);
            }
        }
    }

    private void assertOptionRefused(
            String name, BiFunction<EndpointOptions.Builder, Integer, EndpointOptions.Builder> setter, int... values) {
        for (int value : values) {
            assertRefused(
                    INVALID_PARAMETER, () -> local.useEndpoint(options -> setter.apply(options, value)), name, value);
        }
    }
}
