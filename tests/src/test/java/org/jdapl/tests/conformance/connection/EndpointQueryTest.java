package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.EndpointState.CONNECTED;
import static org.jdapl.dat.EndpointState.UNCONNECTED;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What an endpoint says of itself, and connecting like another. */
@Test(groups = Groups.CM)
public final class EndpointQueryTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public EndpointQueryTest(String entry) {
        super(entry);
    }

    @Test
    public void addressesAndQualifierDescribeTheConnection() {
        assertEquals(near.endpoint().localAddress(), near.adapter().address());
        assertEquals(near.endpoint().remoteQualifier(), OptionalLong.empty());
        near.dial(far.servicePoint());
        far.accept();

        assertEquals(near.expect(ESTABLISHED).remoteAddress(), far.endpoint().localAddress());
        assertEquals(
                near.endpoint().remoteQualifier(),
                OptionalLong.of(far.servicePoint().qualifier()));
        assertEquals(far.endpoint().remoteQualifier(), OptionalLong.empty());
        assertEquals(far.endpoint().remoteAddress(), Optional.of(near.endpoint().localAddress()));
    }

    @Test
    public void outstandingCountsAreZeroExactlyWhenIdleThoughNobodyPolls() {
        Endpoint endpoint = near.endpoint();
        assertOutstanding(0, 0);
        near.receive(8, 1);
        near.receive(8, 2);
        near.connect(far);
        LongStream.range(3, 6).forEach(cookie -> near.send(8, cookie));
        assertOutstanding(3, 2);

        far.receive(8, 0);
        far.send(8, 0);
        until("a request has finished", () -> endpoint.outstandingRequests() == 2);
        until("a receive has finished", () -> endpoint.outstandingReceives() == 1);
        endpoint.disconnect();
        until("it has ended", () -> endpoint.state() == EndpointState.DISCONNECTED);
        assertOutstanding(0, 0);
        assertEquals(near.awaitEnd(DISCONNECTED).size(), 5);
    }

    @Test
    public void completionShowsThatEarlierSuppressedRequestsHaveFinished() {
        near.connect(far);
        near.endpoint().postSend(near.memory(), 0, 8, 1, SUPPRESS);
        near.send(8, 2);
        assertOutstanding(2, 0);
        far.receive(8, 0);
        far.receive(8, 0);
        near.expectSuccess(SEND, 2, 8);
        assertOutstanding(0, 0);
    }

    @Test
    public void connectLikeReachesTheSameServicePointWithItsOwnData() {
        TestEndpoint original = near.sibling();
        original.connect(far);
        near.endpoint().connectLike(original.endpoint(), PATIENCE, Contents.bytes(56, 1));
        original.endpoint().close();
        far.expectEnd(DISCONNECTED);

        ConnectionRequest request = far.nextRequest();
        assertEquals(request.privateData(), Contents.bytes(56, 1));
        request.accept(far.useDepth(4));
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        assertEquals(
                near.endpoint().remoteQualifier(),
                OptionalLong.of(far.servicePoint().qualifier()));
        assertConnectionWorks();
    }

    @Test
    public void connectLikeNeedsAnEndpointThatHasConnected() {
        TestEndpoint original = near.sibling();
        Endpoint model = original.endpoint();
        Endpoint copy = near.endpoint();
        byte[] none = new byte[0];
        assertRefused(INVALID_STATE, () -> copy.connectLike(model, PATIENCE, none), UNCONNECTED);
        original.connect(far);

        assertRefused(INVALID_STATE, () -> model.connectLike(model, PATIENCE, none), CONNECTED);
        assertRefused(INVALID_PARAMETER, () -> copy.connectLike(model, Duration.ZERO, none), "timeout");
        assertRefused(INVALID_PARAMETER, () -> copy.connectLike(model, PATIENCE, new byte[1000]), "private data");
        Endpoint farCopy = far.sibling().endpoint();
        assertRefused(INVALID_HANDLE, () -> farCopy.connectLike(model, PATIENCE, none), "adapter");
        assertRefused(INVALID_STATE, () -> farCopy.connectLike(far.endpoint(), PATIENCE, none));
        model.disconnect();
        original.expectEnd(DISCONNECTED);
        assertRefused(INVALID_STATE, () -> copy.connectLike(model, PATIENCE, none), EndpointState.DISCONNECTED);
        model.close();
        assertRefused(INVALID_HANDLE, () -> copy.connectLike(model, PATIENCE, none), "closed");
        assertEquals(copy.state(), UNCONNECTED);
    }

    private void assertOutstanding(int requests, int receives) {
        assertEquals(near.endpoint().outstandingRequests(), requests, "requests");
        assertEquals(near.endpoint().outstandingReceives(), receives, "receives");
    }
}
