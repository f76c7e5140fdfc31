package org.jdapl.tests.conformance.adapter;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertAllRefusedAsClosed;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;
import org.jdapl.tests.conformance.Accessor;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Opening, closing, and what is left afterwards. */
public final class LifetimeTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public LifetimeTest(String entry) {
        super(entry);
    }

    @Test
    public void adapterDescribesItself() {
        InterfaceAdapter adapter = local.adapter();
        AdapterAttributes attributes = attributes();
        assertEquals(adapter.name(), entry);
        assertEquals(IaAddress.of(adapter.address().toString()), adapter.address());
        assertSame(local.zone().adapter(), adapter);
        assertSame(local.endpoint().zone(), local.zone());
        assertSame(adapter.asyncDispatcher().adapter(), adapter);
        assertEquals(attributes.named().get("DAT_IB_DEVICE_NAME"), attributes.deviceName());
        assertEquals(attributes.named().get("DAT_IB_PROVIDER_NAME"), attributes.providerName());
        assertTrue(attributes.port() >= 1, "port");
        assertTrue(attributes.mtu() >= 256, "mtu");
        assertTrue(attributes.maxPrivateDataSize() >= 56, "maxPrivateDataSize");
    }

    @Test
    public void closedAdapterClosesEverythingAndAllOfItRefusesUse() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            InterfaceAdapter adapter = own.adapter();
            own.connect(remote);
            local.startConnect(own.servicePoint());
            ConnectionRequest request = own.nextRequest();
            NotificationObject notification = own.newNotificationObject(own.events());
            List<DatObject> all = List.of(
                    adapter,
                    adapter.asyncDispatcher(),
                    own.zone(),
                    own.events(),
                    own.endpoint(),
                    own.memory(),
                    own.servicePoint(),
                    request,
                    notification);
            all.forEach(object -> assertFalse(object.isClosed(), object.toString()));
            adapter.close();
            all.forEach(object -> assertTrue(object.isClosed(), object.toString()));
            all.forEach(DatObject::close);
            own.events().wakeUp();
            assertAllRefusedAsClosed(
                    adapter::createProtectionZone,
                    adapter::createNotificationObject,
                    () -> adapter.createEventDispatcher(1),
                    () -> own.listen(own.events()),
                    request::reject,
                    () -> notification.attach(own.events()),
                    () -> notification.await(Duration.ZERO),
                    () -> own.send(8, 1),
                    () -> own.memory().getByte(0));
        }
    }

    @Test
    public void closedZoneClosesItsEndpointsAndRegionsOnly() {
        local.connect(remote);
        ProtectionZone zone = local.zone();
        LocalMemoryRegion region = local.memory();
        TestEndpoint other = local.sibling();
        zone.close();
        assertTrue(local.endpoint().isClosed());
        assertTrue(region.isClosed());
        local.expectEnd(DISCONNECTED);
        assertAllRefusedAsClosed(
                () -> zone.allocate(8),
                () -> zone.register(ByteBuffer.allocateDirect(8)),
                () -> zone.map(local.newScratch().file("data", 8)),
                () -> zone.createEndpoint(local.events()));
        other.connect(remote.sibling());
    }

    @Test
    public void closedDispatcherClosesItsEndpointsAndServicePointsOnly() {
        EventDispatcher receives = local.newDispatcher(4);
        PublicServicePoint listener = local.listen(receives);
        local.useEndpoint(options -> options.receiveDispatcher(receives));
        local.connect(remote);
        local.receive(8, 1);
        receives.close();
        assertTrue(local.endpoint().isClosed());
        assertTrue(listener.isClosed());
        assertFalse(local.memory().isClosed());
        local.expectEnd(DISCONNECTED);
        remote.expectEnd(DISCONNECTED);
        assertAllRefusedAsClosed(
                receives::poll,
                () -> receives.poll(event -> {}, 1),
                () -> receives.await(Duration.ZERO),
                () -> receives.await(event -> {}, 1, Duration.ZERO));
    }

    @Test
    public void closedEndpointIsDisconnectedAndRefusesUse() {
        Endpoint endpoint = local.endpoint();
        local.receive(8, 1);
        endpoint.close();
        endpoint.close();
        assertEquals(endpoint.state(), EndpointState.DISCONNECTED);
        // There was neither a connection nor an attempt, so no terminal event is due.
        local.expectFailure(RECEIVE, 1, FLUSHED);
        Events.assertEmpty(local.events());
        assertAllRefusedAsClosed(
                () -> local.startConnect(remote.servicePoint()),
                () -> local.receive(8, 1),
                () -> local.send(8, 1),
                () -> endpoint.postRdmaWrite(
                        local.memory(), 0, 8, remote.memory().remote(), 0, 1));
    }

    @Test
    public void asyncDispatcherClosesOnlyWithItsAdapter() {
        try (InterfaceAdapter adapter = Dat.open(entry)) {
            adapter.asyncDispatcher().close();
            assertFalse(adapter.asyncDispatcher().isClosed());
            Events.assertEmpty(adapter.asyncDispatcher());
        }
    }

    @Test
    public void gracefulCloseNamesWhatIsStillOpen() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            InterfaceAdapter adapter = own.adapter();
            NotificationObject notification = own.newNotificationObject();
            own.connect(remote);
            assertRefused(INVALID_STATE, adapter::closeGracefully, "zone", "dispatcher", "notification");
            assertEquals(own.endpoint().state(), EndpointState.CONNECTED);
            assertRefused(INVALID_PARAMETER, () -> own.useDepth(0));
            own.zone().close();
            own.events().close();
            assertRefused(INVALID_STATE, adapter::closeGracefully, "notification");
            notification.close();
            adapter.closeGracefully();
            assertTrue(adapter.isClosed());
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void closedRegionRefusesUseButItsViewsStaySafe(MemoryKind kind) {
        LocalMemoryRegion region = local.useMemory(kind, 100_000);
        ByteBuffer view = region.view(0, 100_000);
        region.close();
        region.close();
        for (Accessor accessor : Accessor.values()) {
            assertAllRefusedAsClosed(() -> accessor.use(region, 0));
        }
        assertAllRefusedAsClosed(() -> remote.memory().put(0, region, 0, 8));
        assertEquals(view.get(99_999) == Contents.BLANK, kind == MemoryKind.REGISTERED, "the view shows the old bytes");
        LocalMemoryRegion successor = local.useMemory(kind, 100_000);
        view.put(new byte[100_000]);
        Contents.assertBlank(successor);
    }

    @Test
    public void closedRegionReleasesItsFile() throws IOException {
        Path file = local.newScratch().file("data", 100);
        LocalMemoryRegion region = local.zone().map(file, LOCAL_WRITE);
        ByteBuffer view = region.view(0, 100);
        assertTrue(Proc.sharedMappings().toString().contains(file.toString()));
        region.close();
        view.put(0, (byte) 1);
        assertFalse(Proc.sharedMappings().toString().contains(file.toString()));
        assertFalse(Proc.descriptors().contains(file.toString()));
        assertEquals(Files.readAllBytes(file), new byte[100]);
    }

    @Test
    public void collectorTakesNoMemoryThatIsStillInUse() {
        local.connect(remote);
        List<ByteBuffer> viewsOfForgottenRegions = new ArrayList<>();
        List<RemoteRegion> forgottenButOpen = new ArrayList<>();
        for (MemoryKind kind : MemoryKind.values()) {
            try (LocalMemoryRegion region = kind.create(remote.zone(), MIB, LOCAL_WRITE)) {
                viewsOfForgottenRegions.add(region.view(0, (int) MIB).slice(4096, 60_000));
            }
            forgottenButOpen.add(kind.asTarget(remote.zone())
                    .create(remote.zone(), MIB, REMOTE_READ, REMOTE_WRITE)
                    .remote());
        }
        collectGarbage();
        LocalMemoryRegion bystander = remote.useMemory(MemoryKind.REGISTERED, MIB);
        viewsOfForgottenRegions.forEach(view -> view.put(new byte[60_000]));
        require(Transfer.READ);
        for (RemoteRegion target : forgottenButOpen) {
            Contents.write(local.memory(), 0, 4000, target.key());
            local.endpoint().postRdmaWrite(local.memory(), 0, 4000, target, MIB - 4000, 1, SUPPRESS);
            local.endpoint().postRdmaRead(local.memory(), 4000, 4000, target, MIB - 4000, 2);
            local.expectSuccess(RDMA_READ, 2, 4000);
            Contents.assertHolds(local.memory(), 4000, 4000, target.key());
        }
        Contents.assertBlank(bystander);
    }

    @Test
    public void closedRegionLetsGoOfItsBuffer() {
        WeakReference<ByteBuffer> buffer = registerAndClose();
        until("the buffer is collected", () -> {
            System.gc();
            return buffer.get() == null;
        });
    }

    private WeakReference<ByteBuffer> registerAndClose() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
        local.zone()
                .register(
                        buffer,
                        MemoryKind.REGISTERED.asTarget(local.zone()) == MemoryKind.REGISTERED
                                ? REMOTE_WRITE
                                : LOCAL_WRITE)
                .close();
        return new WeakReference<>(buffer);
    }

    /** Returns once cleaners have had their turn. */
    private static void collectGarbage() {
        AtomicBoolean cleaned = new AtomicBoolean();
        Cleaner.create().register(new Object(), () -> cleaned.set(true));
        until("garbage is collected", () -> {
            System.gc();
            return cleaned.get();
        });
    }
}
