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
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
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
        PublicServicePoint first = far.listen(far.events());
        long qualifier = first.qualifier();
        assertSame(first.adapter(), far.adapter());
        assertSame(first.dispatcher(), far.events());
        assertRefused(
                CONN_QUAL_IN_USE, () -> far.adapter().createPublicServicePoint(qualifier, far.events()), qualifier);
        first.close();
        PublicServicePoint second = far.adapter().createPublicServicePoint(qualifier, far.events());
        first.close();
        near.dial(second);
        assertSame(
                far.own(Events.expect(far.events(), CONNECTION_REQUEST).request())
                        .servicePoint(),
                second);
    }

    @Test
    public void qualifierBeyondSixteenBitsWorks() {
        long base = 1L << 32;
        PublicServicePoint listener = far.listen(far.events(), base + 10_000, base + 30_000);
        assertTrue(listener.qualifier() > base);
        near.dial(listener);
        Events.expect(far.events(), CONNECTION_REQUEST).request().accept(far.endpoint());
        near.expect(ESTABLISHED);
    }

    @Test
    public void queuedRequestOutlivesItsServicePoint() {
        EventDispatcher requests = far.servicePoint().dispatcher();
        near.dial(far.servicePoint());
        until("the request is queued", () -> requests.size() == 1);
        far.servicePoint().close();
        Events.expect(requests, CONNECTION_REQUEST).request().accept(far.endpoint());
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void connectionOutlivesItsServicePointWhoseQualifierIsFree() {
        near.connect(far);
        long qualifier = far.servicePoint().qualifier();
        far.servicePoint().close();
        assertEquals(
                far.adapter().createPublicServicePoint(qualifier, far.events()).qualifier(), qualifier);
        assertConnectionWorks();
    }

    @Test
    public void fullDispatcherRefusesRequestsUntilItHasRoom() {
        EventDispatcher requests = far.newDispatcher(2);
        PublicServicePoint listener = far.listen(requests);
        near.sibling().dial(listener);
        near.sibling().dial(listener);
        until("the dispatcher is full", () -> requests.size() == 2);
        near.dial(listener);
        near.expectEnd(NON_PEER_REJECTED);
        assertFalse(far.expectAsync(DISPATCHER_OVERFLOW).reason().isBlank());
        Events.drain(requests).forEach(event -> event.request().close());
        near.useDepth(4);
        near.dial(listener);
        Events.expect(requests, CONNECTION_REQUEST).request().accept(far.endpoint());
        near.expect(ESTABLISHED);
    }

    @Test
    public void closingTheDispatcherRejectsRequestsThatNobodyTook() {
        EventDispatcher requests = far.servicePoint().dispatcher();
        near.dial(far.servicePoint());
        until("the request is queued", () -> requests.size() == 1);
        requests.close();
        near.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void closingTheAdapterRejectsItsOpenRequests() {
        try (TestEndpoint listener = TestEndpoint.open(entry)) {
            near.dial(listener.servicePoint());
            ConnectionRequest request = listener.nextRequest();
            listener.adapter().close();
            assertTrue(request.isClosed());
        }
        near.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void closedAdapterCannotBeReached() {
        IaAddress address;
        long qualifier;
        try (TestEndpoint gone = TestEndpoint.open(entry)) {
            address = gone.adapter().address();
            qualifier = gone.servicePoint().qualifier();
        }
        near.endpoint().connect(address, qualifier, Duration.ofMillis(200));
        near.expectEnd(UNREACHABLE, NON_PEER_REJECTED, TIMED_OUT);
    }

    @Test
    public void requestIsAnsweredOnceFromAnyThread() {
        near.dial(far.servicePoint());
        ConnectionRequest request = far.nextRequest();
        Endpoint endpoint = far.endpoint();
        Background.run(() -> request.accept(endpoint)).result();
        assertRefused(INVALID_HANDLE, request::reject, "closed");
        assertRefused(INVALID_HANDLE, () -> request.accept(far.sibling().endpoint()), "closed");
        request.close();
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void adapterConnectsToItself() {
        far = near.sibling();
        near.connect(far);
        assertConnectionWorks();
        queueCompletions(3);
        LongStream.range(0, 3).forEach(cookie -> near.expectSuccess(RDMA_WRITE, cookie, 8));
    }

    @Test
    public void simultaneousRequestsEachReachTheirOwnEndpoint() {
        int count = 12;
        List<TestEndpoint> callers = Stream.generate(near::sibling).limit(count).toList();
        for (int i = 0; i < count; i++) {
            callers.get(i).receive(8, 0);
            callers.get(i)
                    .endpoint()
                    .connect(far.adapter().address(), far.servicePoint().qualifier(), PATIENCE, new byte[] {(byte) i});
        }
        List<ConnectionRequest> requests =
                new ArrayList<>(Stream.generate(far::nextRequest).limit(count).toList());
        Collections.reverse(requests);
        for (ConnectionRequest request : requests) {
            TestEndpoint answerer = far.sibling();
            request.accept(answerer.endpoint());
            answerer.expect(ESTABLISHED);
            Contents.write(answerer.memory(), 0, 8, request.privateData()[0]);
            answerer.send(8, 0);
        }
        for (int i = 0; i < count; i++) {
            callers.get(i).expect(ESTABLISHED);
            callers.get(i).expectSuccess(RECEIVE, 0, 8);
            Contents.assertHolds(callers.get(i).memory(), 0, 8, i);
        }
        Events.assertEmpty(far.servicePoint().dispatcher());
    }

    @Test
    public void anyQualifierIsOneThatIsFree() {
        PublicServicePoint first = far.adapter().createPublicServicePoint(far.newDispatcher(1));
        PublicServicePoint making = far.adapter()
                .createPublicServicePoint(
                        far.newDispatcher(1),
                        far.zone(),
                        EndpointOptions.builder(far.events()).build());
        PublicServicePoint elsewhere = near.adapter().createPublicServicePoint(near.newDispatcher(1));
        assertNotEquals(making.qualifier(), first.qualifier());

        for (PublicServicePoint listener : List.of(first, making, elsewhere)) {
            long qualifier = listener.qualifier();
            assertTrue(qualifier >= 1024, "the qualifier is " + qualifier);
            assertRefused(
                    CONN_QUAL_IN_USE,
                    () -> listener.adapter().createPublicServicePoint(qualifier, listener.dispatcher()));
            ConnectionRequest request = near.sibling().requestAt(listener);
            assertSame(request.servicePoint(), listener);
            assertEquals(request.endpoint().isPresent(), listener == making);
        }
    }

    @Test
    public void searchForAnyQualifierEndsAtAnErrorThatNoOtherWouldCure() {
        EventDispatcher closed = far.newDispatcher(1);
        closed.close();
        assertRefused(INVALID_HANDLE, () -> far.adapter().createPublicServicePoint(closed), "closed");
        assertRefused(INVALID_HANDLE, () -> far.adapter().createPublicServicePoint(near.events()), "adapter");
    }
}
