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
import static org.jdapl.tests.support.Refusals.assertRefused;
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
        PublicServicePoint listener = far.listenAndMakeEndpoints(options -> options.receiveDepth(3));
        TestEndpoint second = near.sibling();
        ConnectionRequest request = near.requestAt(listener);
        ConnectionRequest other = second.requestAt(listener);
        Endpoint made = far.useEndpoint(request.endpoint().orElseThrow());

        assertNotSame(other.endpoint().orElseThrow(), made);
        assertEquals(made.state(), TENTATIVE_CONNECTION_PENDING);
        assertSame(made.zone(), far.zone());
        assertEquals(made.options().receiveDepth(), 3);
        far.receive(8, 1);
        request.accept();
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        near.send(8, 2);
        far.expectSuccess(RECEIVE, 1, 8);

        far.useEndpoint(other.endpoint().orElseThrow());
        other.accept(far.endpoint());
        far.expect(ESTABLISHED);
        second.expect(ESTABLISHED);
    }

    @Test
    public void modifiedEndpointOutlivesTheZoneAndTheServicePointThatMadeIt() {
        TestEndpoint maker = far.sibling();
        PublicServicePoint listener = maker.listenAndMakeEndpoints(options -> options);
        ConnectionRequest request = near.requestAt(listener);
        Endpoint made = far.useEndpoint(request.endpoint().orElseThrow());
        made.modify(far.zone(), EndpointOptions.builder(far.events()).build());
        assertEquals(made.state(), TENTATIVE_CONNECTION_PENDING);
        request.accept();
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);

        maker.close();
        assertTrue(listener.isClosed());
        assertConnectionWorks();
    }

    @Test
    public void rejectClosesTheEndpointAndFlushesItsReceives() {
        ConnectionRequest request = near.requestAt(far.listenAndMakeEndpoints(options -> options));
        Endpoint made = far.useEndpoint(request.endpoint().orElseThrow());
        far.receive(8, 1);
        request.reject();

        assertTrue(made.isClosed());
        far.expectFailure(RECEIVE, 1, FLUSHED);
        Events.assertEmpty(far.events());
        near.expectEnd(PEER_REJECTED);
    }

    @Test
    public void closingTheEndpointEndsItsRequestButNotTheListening() {
        PublicServicePoint listener = far.listenAndMakeEndpoints(options -> options);
        ConnectionRequest request = near.requestAt(listener);
        request.endpoint().orElseThrow().close();
        assertRefused(INVALID_HANDLE, request::accept, "closed");
        near.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);

        near.useDepth(1);
        near.requestAt(listener).accept();
        near.expect(ESTABLISHED);
    }

    @Test
    public void servicePointClosesWithItsZoneAndWithWhatItsOptionsName() {
        EventDispatcher receives = far.newDispatcher(1);
        PublicServicePoint first = far.listenAndMakeEndpoints(options -> options.receiveDispatcher(receives));
        PublicServicePoint second = far.listenAndMakeEndpoints(options -> options);
        receives.close();
        assertTrue(first.isClosed());
        assertFalse(second.isClosed());
        far.zone().close();
        assertTrue(second.isClosed());
        assertTurnedAway(second);
    }

    @Test
    public void requestsThatNobodyTakesLeaveNoEndpointBehind() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            PublicServicePoint listener = own.listenAndMakeEndpoints(options -> options);
            listener.dispatcher().resize(1);
            near.dial(listener);
            until("the request is queued", () -> listener.dispatcher().size() == 1);
            assertTurnedAway(listener);
            listener.dispatcher().close();
            near.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);

            DatException stillOpen = expectThrows(DatException.class, own.adapter()::closeGracefully);
            assertFalse(stillOpen.getMessage().contains("endpoint"), stillOpen.getMessage());
        }
    }

    @Test
    public void unfitOptionsAreRefusedBeforeItListens() {
        InterfaceAdapter adapter = far.adapter();
        long qualifier = far.servicePoint().qualifier();
        far.servicePoint().close();
        EndpointOptions fit = EndpointOptions.builder(far.events()).build();
        EndpointOptions shallow = fit.toBuilder().receiveDepth(0).build();
        EndpointOptions datagram =
                fit.toBuilder().serviceType(ServiceType.DATAGRAM).build();
        EndpointOptions foreign = EndpointOptions.builder(near.events()).build();

        Consumer<EndpointOptions> listen =
                options -> adapter.createPublicServicePoint(qualifier, far.events(), far.zone(), options);
        assertRefused(INVALID_PARAMETER, () -> listen.accept(shallow), "receiveDepth");
        assertRefused(INVALID_PARAMETER, () -> listen.accept(datagram));
        assertRefused(INVALID_HANDLE, () -> listen.accept(foreign), "adapter");
        assertRefused(
                INVALID_HANDLE, () -> adapter.createPublicServicePoint(far.events(), near.zone(), fit), "adapter");
        assertTrue(near.requestAt(adapter.createPublicServicePoint(qualifier, far.events(), far.zone(), fit))
                .endpoint()
                .isPresent());
    }

    @Test
    public void requestOfAnOrdinaryServicePointNeedsAnEndpoint() {
        ConnectionRequest request = near.requestAt(far.servicePoint());
        assertEquals(request.endpoint(), Optional.empty());
        assertEquals(request.serviceType(), ServiceType.RELIABLE);
        assertRefused(INVALID_STATE, request::accept, "endpoint");
        request.accept(far.endpoint());
        far.expect(ESTABLISHED);
    }

    @Test
    public void requestOfADatagramEndpointIsRefused() {
        require(Capability.DATAGRAM_CONNECT);
        PublicServicePoint listener = far.listenAndMakeEndpoints(options -> options);
        near.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
        near.dial(listener);
        near.expect(NON_PEER_REJECTED);
        Events.assertEmpty(listener.dispatcher());
    }
}
