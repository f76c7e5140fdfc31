package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISPATCHER_OVERFLOW;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Listeners and their requests. */
@Test(groups = Groups.CM)
public final class ServicePointTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public ServicePointTest(String entry) {
        super(entry);
    }

    @Test
    public void qualifierIsInUseUntilItsServicePointCloses() {
        PublicServicePoint first = remote.listen(remote.events());
        long qualifier = first.qualifier();
        assertSame(first.adapter(), remote.adapter());
        assertSame(first.dispatcher(), remote.events());
        assertRefused(
                CONN_QUAL_IN_USE,
                () -> remote.adapter().createPublicServicePoint(qualifier, remote.events()),
                qualifier);
        first.close();
        PublicServicePoint second = remote.adapter().createPublicServicePoint(qualifier, remote.events());
        first.close();
        local.startConnect(second);
        assertSame(
                remote.own(Events.expect(remote.events(), CONNECTION_REQUEST).request())
                        .servicePoint(),
                second);
    }

    @Test
    public void qualifierBeyondSixteenBitsWorks() {
        long base = 1L << 32;
        PublicServicePoint listener = remote.listen(remote.events(), base + 10_000, base + 30_000);
        assertTrue(listener.qualifier() > base);
        local.startConnect(listener);
        Events.expect(remote.events(), CONNECTION_REQUEST).request().accept(remote.endpoint());
        local.expect(ESTABLISHED);
    }

    @Test
    public void queuedRequestOutlivesItsServicePoint() {
        EventDispatcher requests = remote.servicePoint().dispatcher();
        local.startConnect(remote.servicePoint());
        until("the request is queued", () -> requests.size() == 1);
        remote.servicePoint().close();
        Events.expect(requests, CONNECTION_REQUEST).request().accept(remote.endpoint());
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void connectionOutlivesItsServicePointWhoseQualifierIsFree() {
        local.connect(remote);
        long qualifier = remote.servicePoint().qualifier();
        remote.servicePoint().close();
        assertEquals(
                remote.adapter()
                        .createPublicServicePoint(qualifier, remote.events())
                        .qualifier(),
                qualifier);
        assertConnectionWorks();
    }

    @Test
    public void fullDispatcherRefusesRequestsUntilItHasRoom() {
        EventDispatcher requests = remote.newDispatcher(2);
        PublicServicePoint listener = remote.listen(requests);
        local.sibling().startConnect(listener);
        local.sibling().startConnect(listener);
        until("the dispatcher is full", () -> requests.size() == 2);
        local.startConnect(listener);
        local.expectEnd(NON_PEER_REJECTED);
        assertFalse(remote.expectAsync(DISPATCHER_OVERFLOW).reason().isBlank());
        Events.drain(requests).forEach(event -> event.request().close());
        local.useDepth(4);
        local.startConnect(listener);
        Events.expect(requests, CONNECTION_REQUEST).request().accept(remote.endpoint());
        local.expect(ESTABLISHED);
    }

    @Test
    public void closingTheDispatcherRejectsRequestsThatNobodyTook() {
        EventDispatcher requests = remote.servicePoint().dispatcher();
        local.startConnect(remote.servicePoint());
        until("the request is queued", () -> requests.size() == 1);
        requests.close();
        local.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void closingTheAdapterRejectsItsOpenRequests() {
        try (TestEndpoint listener = TestEndpoint.open(entry)) {
            local.startConnect(listener.servicePoint());
            ConnectionRequest request = listener.nextRequest();
            listener.adapter().close();
            assertTrue(request.isClosed());
        }
        local.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void closedAdapterCannotBeReached() {
        IaAddress address;
        long qualifier;
        try (TestEndpoint gone = TestEndpoint.open(entry)) {
            address = gone.adapter().address();
            qualifier = gone.servicePoint().qualifier();
        }
        local.endpoint().connect(address, qualifier, Duration.ofMillis(200));
        local.expectEnd(UNREACHABLE, NON_PEER_REJECTED, TIMED_OUT);
    }

    @Test
    public void requestIsAnsweredOnceFromAnyThread() {
        local.startConnect(remote.servicePoint());
        ConnectionRequest request = remote.nextRequest();
        Endpoint endpoint = remote.endpoint();
        Background.run(() -> request.accept(endpoint)).result();
        assertRefused(INVALID_HANDLE, request::reject, "closed");
        assertRefused(INVALID_HANDLE, () -> request.accept(remote.sibling().endpoint()), "closed");
        request.close();
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void adapterConnectsToItself() {
        remote = local.sibling();
        local.connect(remote);
        assertConnectionWorks();
        queueCompletions(3);
        LongStream.range(0, 3).forEach(cookie -> local.expectSuccess(RDMA_WRITE, cookie, 8));
    }

    @Test
    public void simultaneousRequestsEachReachTheirOwnEndpoint() {
        int count = 12;
        List<TestEndpoint> clients =
                Stream.generate(local::sibling).limit(count).toList();
        for (int i = 0; i < count; i++) {
            clients.get(i).receive(8, 0);
            clients.get(i)
                    .endpoint()
                    .connect(
                            remote.adapter().address(), remote.servicePoint().qualifier(), TIMEOUT, new byte[] {(byte) i
                            });
        }
        List<ConnectionRequest> requests = new ArrayList<>(
                Stream.generate(remote::nextRequest).limit(count).toList());
        Collections.reverse(requests);
        for (ConnectionRequest request : requests) {
            TestEndpoint answerer = remote.sibling();
            request.accept(answerer.endpoint());
            answerer.expect(ESTABLISHED);
            // Software iWARP fails a connect whose accept has a request behind it.
            clients.get(request.privateData()[0]).expect(ESTABLISHED);
            Contents.write(answerer.memory(), 0, 8, request.privateData()[0]);
            answerer.send(8, 0);
        }
        for (int i = 0; i < count; i++) {
            clients.get(i).expectSuccess(RECEIVE, 0, 8);
            Contents.assertHolds(clients.get(i).memory(), 0, 8, i);
        }
        Events.assertEmpty(remote.servicePoint().dispatcher());
    }

    @Test
    public void anyQualifierIsOneThatIsFree() {
        PublicServicePoint first = remote.adapter().createPublicServicePoint(remote.newDispatcher(1));
        PublicServicePoint making = remote.adapter()
                .createPublicServicePoint(
                        remote.newDispatcher(1),
                        remote.zone(),
                        EndpointOptions.builder(remote.events()).build());
        PublicServicePoint elsewhere = local.adapter().createPublicServicePoint(local.newDispatcher(1));
        assertNotEquals(making.qualifier(), first.qualifier());

        for (PublicServicePoint listener : List.of(first, making, elsewhere)) {
            long qualifier = listener.qualifier();
            assertTrue(qualifier >= 1024, "the qualifier is " + qualifier);
            assertRefused(
                    CONN_QUAL_IN_USE,
                    () -> listener.adapter().createPublicServicePoint(qualifier, listener.dispatcher()));
            ConnectionRequest request = local.sibling().requestAt(listener);
            assertSame(request.servicePoint(), listener);
            assertEquals(request.endpoint().isPresent(), listener == making);
        }
    }

    @Test
    public void searchForAnyQualifierEndsAtAnErrorThatNoOtherWouldCure() {
        EventDispatcher closed = remote.newDispatcher(1);
        closed.close();
        assertRefused(INVALID_HANDLE, () -> remote.adapter().createPublicServicePoint(closed), "closed");
        assertRefused(INVALID_HANDLE, () -> remote.adapter().createPublicServicePoint(local.events()), "adapter");
    }
}
