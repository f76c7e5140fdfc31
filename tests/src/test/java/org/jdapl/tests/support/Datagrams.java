package org.jdapl.tests.support;

import static org.jdapl.dat.Capability.DATAGRAMS;
import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ServiceType.DATAGRAM;

import java.util.function.UnaryOperator;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;

/** Moves datagrams between the current endpoints of {@link TestEndpoint}s. */
public final class Datagrams {
    private Datagrams() {}

    /** Makes a new datagram endpoint the current one, or skips the case if its adapter has none. */
    public static Endpoint use(TestEndpoint testEndpoint) {
        return use(testEndpoint, options -> options);
    }

    /** Makes a new datagram endpoint with further options the current one. */
    public static Endpoint use(TestEndpoint testEndpoint, UnaryOperator<EndpointOptions.Builder> more) {
        Capabilities.require(testEndpoint, DATAGRAMS);
        return testEndpoint.useEndpoint(options -> more.apply(options.serviceType(DATAGRAM)));
    }

    /** Gives both sides a new datagram endpoint, and returns the way from one to the other. */
    public static AddressHandle pair(TestEndpoint sender, TestEndpoint receiver) {
        use(sender);
        use(receiver);
        return handle(sender, receiver);
    }

    /** Returns the way from one side to the other. */
    public static AddressHandle handle(TestEndpoint sender, TestEndpoint receiver) {
        return sender.zone().createAddressHandle(receiver.endpoint().localAddress());
    }

    /** Sends seeded contents, with the seed as the cookie, and waits until they have left. */
    public static void send(TestEndpoint sender, AddressHandle peer, int size, long seed) {
        Contents.write(sender.memory(), 0, size, seed);
        sender.endpoint().postSendTo(peer, sender.memory(), 0, size, seed);
        sender.expectSuccess(SEND, seed, size);
    }

    /** Asserts that a datagram gets through, with no other event before it, and returns the receiver's event. */
    public static Event assertArrives(TestEndpoint sender, AddressHandle peer, TestEndpoint receiver, int size) {
        long seed = 77L + size;
        Contents.blank(receiver.memory());
        receiver.receive(DATAGRAM_HEADER_BYTES + size, 771);
        send(sender, peer, size, seed);
        Event event = receiver.expectSuccess(RECEIVE, 771, DATAGRAM_HEADER_BYTES + size);
        Contents.assertHolds(receiver.memory(), DATAGRAM_HEADER_BYTES, size, seed);
        Contents.assertBlank(
                receiver.memory(), event.length(), receiver.memory().length() - event.length());
        return event;
    }
}
