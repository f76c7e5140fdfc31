package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.EndpointState.TENTATIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Service points that make an endpoint for each request. */
@Test(groups = Groups.CM)
public final class MadeEndpointTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public MadeEndpointTest(String entry) {
        super(entry);
    }

    @Test
    public void eachRequestHasANewEndpointWithTheGivenOptions() {
        PublicServicePoint listener = remote.listenAndMakeEndpoints(options -> options.receiveDepth(3));
        TestEndpoint second = local.sibling();
        ConnectionRequest request = local.requestAt(listener);
        ConnectionRequest other = second.requestAt(listener);
        Endpoint made = remote.useEndpoint(request.endpoint().orElseThrow());

        assertNotSame(other.endpoint().orElseThrow(), made);
        assertEquals(made.state(), TENTATIVE_CONNECTION_PENDING);
        assertSame(made.zone(), remote.zone());
        assertEquals(made.options().receiveDepth(), 3);
        remote.receive(8, 1);
        request.accept();
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        local.send(8, 2);
        remote.expectSuccess(RECEIVE, 1, 8);

        remote.useEndpoint(other.endpoint().orElseThrow());
        other.accept(remote.endpoint());
        remote.expect(ESTABLISHED);
        second.expect(ESTABLISHED);
    }

    @Test
    public void modifiedEndpointOutlivesTheZoneAndTheServicePointThatMadeIt() {
        TestEndpoint maker = remote.sibling();
        PublicServicePoint listener = maker.listenAndMakeEndpoints(options -> options);
        ConnectionRequest request = local.requestAt(listener);
        Endpoint made = remote.useEndpoint(request.endpoint().orElseThrow());
        made.modify(remote.zone(), EndpointOptions.builder(remote.events()).build());
        assertEquals(made.state(), TENTATIVE_CONNECTION_PENDING);
        request.accept();
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);

        maker.close();
        assertTrue(listener.isClosed());
        assertConnectionWorks();
    }

    @Test
    public void rejectClosesTheEndpointAndFlushesItsReceives() {
        ConnectionRequest request = local.requestAt(remote.listenAndMakeEndpoints(options -> options));
        Endpoint made = remote.useEndpoint(request.endpoint().orElseThrow());
        remote.receive(8, 1);
        request.reject();

        assertTrue(made.isClosed());
        remote.expectFailure(RECEIVE, 1, FLUSHED);
        Events.assertEmpty(remote.events());
        local.expectEnd(PEER_REJECTED);
    }

    @Test
    public void closingTheEndpointEndsItsRequestButNotTheListening() {
        PublicServicePoint listener = remote.listenAndMakeEndpoints(options -> options);
        ConnectionRequest request = local.requestAt(listener);
        request.endpoint().orElseThrow().close();
        assertRefused(INVALID_HANDLE, request::accept, "closed");
        local.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);

        local.useDepth(1);
        local.requestAt(listener).accept();
        local.expect(ESTABLISHED);
    }

    @Test
    public void servicePointClosesWithItsZoneAndWithWhatItsOptionsName() {
        EventDispatcher receives = remote.newDispatcher(1);
        PublicServicePoint first = remote.listenAndMakeEndpoints(options -> options.receiveDispatcher(receives));
        PublicServicePoint second = remote.listenAndMakeEndpoints(options -> options);
        receives.close();
        assertTrue(first.isClosed());
        assertFalse(second.isClosed());
        remote.zone().close();
        assertTrue(second.isClosed());
        assertRequestRejected(second);
    }

    @Test
    public void requestsThatNobodyTakesLeaveNoEndpointBehind() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            PublicServicePoint listener = own.listenAndMakeEndpoints(options -> options);
            listener.dispatcher().resize(1);
            local.startConnect(listener);
            until("the request is queued", () -> listener.dispatcher().size() == 1);
            assertRequestRejected(listener);
            listener.dispatcher().close();
            local.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);

            DatException stillOpen = expectThrows(DatException.class, own.adapter()::closeGracefully);
            assertFalse(stillOpen.getMessage().contains("endpoint"), stillOpen.getMessage());
        }
    }

    @Test
    public void unfitOptionsAreRefusedBeforeItListens() {
        InterfaceAdapter adapter = remote.adapter();
        long qualifier = remote.servicePoint().qualifier();
        remote.servicePoint().close();
        EndpointOptions fit = EndpointOptions.builder(remote.events()).build();
        EndpointOptions shallow = fit.toBuilder().receiveDepth(0).build();
        EndpointOptions datagram =
                fit.toBuilder().serviceType(ServiceType.DATAGRAM).build();
        EndpointOptions foreign = EndpointOptions.builder(local.events()).build();

        Consumer<EndpointOptions> listen =
                options -> adapter.createPublicServicePoint(qualifier, remote.events(), remote.zone(), options);
        assertRefused(INVALID_PARAMETER, () -> listen.accept(shallow), "receiveDepth");
        assertRefused(INVALID_PARAMETER, () -> listen.accept(datagram));
        assertRefused(INVALID_HANDLE, () -> listen.accept(foreign), "adapter");
        assertRefused(
                INVALID_HANDLE, () -> adapter.createPublicServicePoint(remote.events(), local.zone(), fit), "adapter");
        assertTrue(local.requestAt(adapter.createPublicServicePoint(qualifier, remote.events(), remote.zone(), fit))
                .endpoint()
                .isPresent());
    }

    @Test
    public void requestOfAnOrdinaryServicePointNeedsAnEndpoint() {
        ConnectionRequest request = local.requestAt(remote.servicePoint());
        assertEquals(request.endpoint(), Optional.empty());
        assertEquals(request.serviceType(), ServiceType.RELIABLE);
        assertRefused(INVALID_STATE, request::accept, "endpoint");
        request.accept(remote.endpoint());
        remote.expect(ESTABLISHED);
    }

    @Test
    public void requestOfADatagramEndpointIsRefused() {
        require(Capability.DATAGRAM_CONNECT);
        PublicServicePoint listener = remote.listenAndMakeEndpoints(options -> options);
        local.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
        local.startConnect(listener);
        local.expect(NON_PEER_REJECTED);
        Events.assertEmpty(listener.dispatcher());
    }
}
