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
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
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
        assertEquals(local.endpoint().localAddress(), local.adapter().address());
        assertEquals(local.endpoint().remoteQualifier(), OptionalLong.empty());
        local.startConnect(remote.servicePoint());
        remote.accept();

        assertEquals(
                local.expect(ESTABLISHED).remoteAddress(), remote.endpoint().localAddress());
        assertEquals(
                local.endpoint().remoteQualifier(),
                OptionalLong.of(remote.servicePoint().qualifier()));
        assertEquals(remote.endpoint().remoteQualifier(), OptionalLong.empty());
        assertEquals(
                remote.endpoint().remoteAddress(), Optional.of(local.endpoint().localAddress()));
    }

    @Test
    public void outstandingCountsAreZeroExactlyWhenIdleThoughNobodyPolls() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        Endpoint endpoint = local.endpoint();
        assertOutstanding(0, 0);
        local.receive(8, 1);
        local.receive(8, 2);
        local.connect(remote);
        LongStream.range(3, 6).forEach(cookie -> local.send(8, cookie));
        assertOutstanding(3, 2);

        remote.receive(8, 0);
        remote.send(8, 0);
        until("a request has finished", () -> endpoint.outstandingRequests() == 2);
        until("a receive has finished", () -> endpoint.outstandingReceives() == 1);
        endpoint.disconnect();
        until("it has ended", () -> endpoint.state() == EndpointState.DISCONNECTED);
        assertOutstanding(0, 0);
        assertEquals(local.awaitEnd(DISCONNECTED).size(), 5);
    }

    @Test
    public void completionShowsThatEarlierSuppressedRequestsHaveFinished() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.connect(remote);
        local.endpoint().postSend(local.memory(), 0, 8, 1, SUPPRESS);
        local.send(8, 2);
        assertOutstanding(2, 0);
        remote.receive(8, 0);
        remote.receive(8, 0);
        local.expectSuccess(SEND, 2, 8);
        assertOutstanding(0, 0);
    }

    @Test
    public void connectLikeReachesTheSameServicePointWithItsOwnData() {
        TestEndpoint original = local.sibling();
        original.connect(remote);
        local.endpoint().connectLike(original.endpoint(), TIMEOUT, Contents.bytes(56, 1));
        original.endpoint().close();
        remote.expectEnd(DISCONNECTED);

        ConnectionRequest request = remote.nextRequest();
        assertEquals(request.privateData(), Contents.bytes(56, 1));
        request.accept(remote.useDepth(4));
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertEquals(
                local.endpoint().remoteQualifier(),
                OptionalLong.of(remote.servicePoint().qualifier()));
        assertConnectionWorks();
    }

    @Test
    public void connectLikeNeedsAnEndpointThatHasConnected() {
        TestEndpoint original = local.sibling();
        Endpoint model = original.endpoint();
        Endpoint copy = local.endpoint();
        byte[] none = new byte[0];
        assertRefused(INVALID_STATE, () -> copy.connectLike(model, TIMEOUT, none), UNCONNECTED);
        original.connect(remote);

        assertRefused(INVALID_STATE, () -> model.connectLike(model, TIMEOUT, none), CONNECTED);
        assertRefused(INVALID_PARAMETER, () -> copy.connectLike(model, Duration.ZERO, none), "timeout");
        assertRefused(INVALID_PARAMETER, () -> copy.connectLike(model, TIMEOUT, new byte[1000]), "private data");
        Endpoint remoteCopy = remote.sibling().endpoint();
        assertRefused(INVALID_HANDLE, () -> remoteCopy.connectLike(model, TIMEOUT, none), "adapter");
        assertRefused(INVALID_STATE, () -> remoteCopy.connectLike(remote.endpoint(), TIMEOUT, none));
        model.disconnect();
        original.expectEnd(DISCONNECTED);
        assertRefused(INVALID_STATE, () -> copy.connectLike(model, TIMEOUT, none), EndpointState.DISCONNECTED);
        model.close();
        assertRefused(INVALID_HANDLE, () -> copy.connectLike(model, TIMEOUT, none), "closed");
        assertEquals(copy.state(), UNCONNECTED);
    }

    private void assertOutstanding(int requests, int receives) {
        assertEquals(local.endpoint().outstandingRequests(), requests, "requests");
        assertEquals(local.endpoint().outstandingReceives(), receives, "receives");
    }
}
