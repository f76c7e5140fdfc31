package org.jdapl.tests.conformance.adapter;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SOLICITED;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionFlags.UNSIGNALLED;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.ServiceType;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.registry.Dat;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Cards;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** An adapter does what its attributes say. */
@Test(groups = {Groups.CM, Groups.SMOKE})
public final class AttributesTest extends OneProcessCase {
    private static final Map<String, Capability> NAMED_CAPABILITIES = Map.of(
            "DAT_IB_RDMA_READ", Capability.RDMA_READ,
            "DAT_IB_IMMED_DATA", Capability.IMMEDIATE_DATA,
            "DAT_IB_FETCH_AND_ADD", Capability.ATOMICS,
            "DAT_IB_CMP_AND_SWAP", Capability.ATOMICS,
            "DAT_IB_UD", Capability.DATAGRAM_CONNECT);

    @Factory(dataProvider = "entries")
    public AttributesTest(String entry) {
        super(entry);
    }

    @Test
    public void capabilitiesAreThoseOfItsDeviceAndConnectionManager() {
        Capabilities.assertAsExpected(attributes());
    }

    @Test
    public void namedAttributesAreThoseOfCAndAgreeWithTheOthers() {
        AdapterAttributes attributes = attributes();
        Map<String, String> named = attributes.named();
        NAMED_CAPABILITIES.forEach((name, capability) ->
                assertEquals(named.get(name), attributes.supports(capability) ? "TRUE" : "FALSE", name));
        assertEquals(named.get("DAT_EXTENSION_INTERFACE"), "TRUE");
        assertEquals(named.get("DAT_COUNTERS"), "TRUE");
        assertMatches(named.get("JDAPL_LOCALITY"), "HST|MSS|MXS|MFO");
        assertEquals(
                named.get("DAT_IB_CONNECTIVITY_MODE"),
                named.get("JDAPL_LOCALITY").equals("HST") ? "DIRECT" : "PROXY");
        assertEquals(named.get("DAT_IB_PORT_NUMBER"), Integer.toString(attributes.port()));
        assertEquals(named.get("DAT_IB_TRANSPORT_MTU"), Integer.toString(attributes.mtu()));
        assertMatches(named.get("DAT_IB_PORT_STATUS"), ".*ACTIVE");
        assertMatches(named.get("DAT_IB_NODE_GUID"), "\\p{XDigit}{4}(:\\p{XDigit}{4}){3}");
        if (Cards.isIwarp(attributes)) {
            assertFalse(named.containsKey("DAT_IB_GID"));
        } else {
            assertMatches(named.get("DAT_IB_GID"), "\\p{XDigit}{4}(:\\p{XDigit}{4}){7}");
        }

        assertEquals(List.copyOf(remote.adapter().attributes().named().keySet()), List.copyOf(named.keySet()));
        assertThrows(UnsupportedOperationException.class, named::clear);
        assertFalse(attributes.hardware().isBlank());
    }

    @Test
    public void queryGivesWhatAnOpenAdapterDoes() throws ReflectiveOperationException {
        AdapterAttributes queried = Dat.query(entry);
        for (Method attribute : AdapterAttributes.class.getMethods()) {
            if (attribute.getParameterCount() == 0 && attribute.getReturnType() != Map.class) {
                assertEquals(attribute.invoke(queried), attribute.invoke(attributes()), attribute.getName());
            }
        }
        for (Capability capability : Capability.values()) {
            assertEquals(queried.supports(capability), attributes().supports(capability), capability.name());
        }
        Map<String, String> common = new HashMap<>(attributes().named());
        common.entrySet().retainAll(remote.adapter().attributes().named().entrySet());
        assertEquals(queried.named(), common);
    }

    @Test
    public void queryStartsNoThread() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long before = threads.getTotalStartedThreadCount();
        assertEquals(Dat.query(entry).deviceName(), attributes().deviceName());
        assertEquals(threads.getTotalStartedThreadCount(), before);
    }

    @Test
    public void mostSegmentsAndReadsWorkTogether() {
        require(Transfer.READ);
        int segments = attributes().maxSegments();
        int reads = attributes().maxRdmaReads();
        // iWARP reads each segment by itself, and a queue has few spare slots for that.
        int depth = Cards.isIwarp(attributes()) ? reads * segments : reads;
        for (TestEndpoint testEndpoint : List.of(local, remote)) {
            testEndpoint.useEndpoint(options -> options.maxSegments(segments)
                    .rdmaReadsIn(reads)
                    .rdmaReadsOut(reads)
                    .requestDepth(depth));
        }
        local.connect(remote);
        Contents.write(remote.memory(), 0, segments, 1);
        SegmentList bytes = new SegmentList();
        IntStream.range(0, segments).forEach(i -> bytes.add(local.memory(), i, 1));
        RequestBatch batch = local.endpoint().createBatch();
        IntStream.range(0, reads)
                .forEach(i -> batch.rdmaRead(bytes, remote.memory().remote(), 0, i, DEFAULT));

        assertEquals(batch.post(), reads);
        IntStream.range(0, reads).forEach(i -> local.expectSuccess(RDMA_READ, i, segments));
        Contents.assertHoldsOnly(local.memory(), 0, segments, 1);
    }

    @Test
    public void largestDispatcherCanBeCreated() {
        EventDispatcher largest = local.newDispatcher(attributes().maxDispatcherCapacity());
        assertEquals(largest.capacity(), attributes().maxDispatcherCapacity());
        largest.postSoftwareEvent(1);
        Events.expectSoftware(largest, 1);
    }

    @Test
    public void regionAboveTheLimitIsRefused() {
        long limit = attributes().maxRegionLength();
        assertTrue(limit >= attributes().maxTransferSize(), "maxRegionLength is " + limit);
        if (limit < Long.MAX_VALUE) {
            assertRefused(INVALID_PARAMETER, () -> local.zone().allocate(limit + 1), limit);
        }
    }

    /** The limits themselves are beyond a test's memory or descriptors. */
    @Test
    public void numbersOfObjectsAreAtLeastThoseThatExist() {
        int count = 8;
        for (int i = 0; i < count; i++) {
            local.sibling().receive(8, 1);
        }
        AdapterAttributes limits = attributes();
        IntStream.of(limits.maxZones(), limits.maxEndpoints(), limits.maxDispatchers(), limits.maxRegions())
                .forEach(limit -> assertTrue(limit >= count, "a limit of " + limit));
    }

    @Test
    public void largestSharedReceiveQueueWorksOrNoneIsAdvertised() {
        int depth = attributes().maxSharedReceiveDepth();
        int segments = attributes().maxSharedReceiveSegments();
        boolean supported = attributes().supports(Capability.SHARED_RECEIVE_QUEUES);
        assertEquals(attributes().maxSharedReceiveQueues() > 0, supported);
        if (!supported) {
            assertRefused(MODEL_NOT_SUPPORTED, () -> remote.zone().createSharedReceiveQueue(1, 1));
            return;
        }
        assertRefused(INVALID_PARAMETER, () -> remote.zone().createSharedReceiveQueue(depth + 1, 1), depth);
        assertRefused(INVALID_PARAMETER, () -> remote.zone().createSharedReceiveQueue(1, segments + 1), segments);
        assertEquals(remote.zone().createSharedReceiveQueue(depth, 1).depth(), depth);

        SharedReceiveQueue widest = remote.zone().createSharedReceiveQueue(1, segments);
        SegmentList bytes = new SegmentList();
        IntStream.range(0, segments).forEach(i -> bytes.add(remote.memory(), i, 1));
        widest.postReceive(bytes, 1);
        remote.useEndpoint(options -> options.sharedReceiveQueue(widest));
        local.connect(remote);
        Contents.write(local.memory(), 0, segments, 1);
        local.send(segments, 2);
        remote.expectSuccess(RECEIVE, 1, segments);
        Contents.assertHoldsOnly(remote.memory(), 0, segments, 1);
    }

    @Test
    public void windowsWorkOrNoneIsAdvertised() {
        boolean supported = attributes().supports(Capability.MEMORY_WINDOWS);
        assertEquals(attributes().maxWindows() > 0, supported);
        if (!supported) {
            assertRefused(MODEL_NOT_SUPPORTED, remote.zone()::createMemoryWindow);
            return;
        }
        MemoryWindow window = remote.zone().createMemoryWindow();
        remote.useMemory(remote.zone().allocate(100, LOCAL_WRITE));
        local.connect(remote);
        remote.endpoint().postBind(window, remote.memory(), 10, 8, Set.of(REMOTE_WRITE), 1, DEFAULT);
        assertEquals(Events.next(remote.events()).status(), SUCCESS);
        Contents.write(local.memory(), 0, 8, 1);
        local.endpoint().postRdmaWrite(local.memory(), 0, 8, window.remote(), 0, 2);
        local.expectSuccess(RDMA_WRITE, 2, 8);
        Contents.assertHoldsOnly(remote.memory(), 10, 8, 1);
    }

    @Test
    public void registeredMemoryTakesRemotePrivilegesOrThatIsNotAdvertised() {
        if (attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY)) {
            assertEquals(
                    MemoryKind.REGISTERED.create(remote.zone(), 8, REMOTE_WRITE).privileges(), Set.of(REMOTE_WRITE));
            return;
        }
        for (MemoryKind kind : List.of(MemoryKind.REGISTERED, MemoryKind.MAPPED)) {
            assertRefused(MODEL_NOT_SUPPORTED, () -> kind.create(remote.zone(), 8, REMOTE_WRITE), "allocate");
        }
        if (attributes().supports(Capability.MEMORY_WINDOWS)) {
            MemoryWindow window = remote.zone().createMemoryWindow();
            remote.useMemory(MemoryKind.REGISTERED, 100);
            local.connect(remote);
            assertRefused(
                    MODEL_NOT_SUPPORTED,
                    () -> remote.endpoint().postBind(window, remote.memory(), 10, 8, Set.of(REMOTE_WRITE), 1, DEFAULT),
                    "allocate");
        }
    }

    @Test
    public void datagramOfTheMtuArrivesOrNoneIsAdvertised() {
        UnaryOperator<EndpointOptions.Builder> datagram = options -> options.serviceType(ServiceType.DATAGRAM);
        if (!attributes().supports(Capability.DATAGRAMS)) {
            assertRefused(MODEL_NOT_SUPPORTED, () -> local.useEndpoint(datagram));
            return;
        }
        int mtu = attributes().mtu();
        AddressHandle peer =
                local.zone().createAddressHandle(remote.useEndpoint(datagram).localAddress());
        remote.receive(TestEndpoint.MEMORY, 1);
        Endpoint sender = local.useEndpoint(datagram);
        assertRefused(LENGTH_ERROR, () -> sender.postSendTo(peer, local.memory(), 0, mtu + 1L, 2), mtu);
        sender.postSendTo(peer, local.memory(), 0, mtu, 2);
        remote.expectSuccess(RECEIVE, 1, (long) mtu + Endpoint.DATAGRAM_HEADER_BYTES);
    }

    /** No attribute lists the flags, since every adapter has them all. */
    @Test
    public void everyCompletionFlagIsTaken() {
        local.useEndpoint(options -> options.unsignalled(true));
        local.connect(remote);
        List<CompletionFlags> flags = List.of(SUPPRESS, FENCE, SOLICITED, UNSIGNALLED);
        for (int i = 0; i < flags.size(); i++) {
            remote.receive(8, i);
            local.endpoint().postSend(local.memory(), 0, 8, i, flags.get(i));
            remote.expectSuccess(RECEIVE, i, 8);
        }
        until("all but the suppressed one are queued", () -> local.events().size() == 3);
        assertEquals(Events.drain(local.events()).stream().map(Event::cookie).toList(), List.of(1L, 2L, 3L));
    }

    private static void assertMatches(String value, String pattern) {
        assertTrue(value != null && value.matches(pattern), value + " is not " + pattern);
    }
}
