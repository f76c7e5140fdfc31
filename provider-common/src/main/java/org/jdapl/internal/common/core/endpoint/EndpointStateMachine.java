package org.jdapl.internal.common.core.endpoint;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.device.QueuePair;

/** What connect, accept and disconnect mean for one kind of endpoint. Called with the control lock, and checked arguments. */
public interface EndpointStateMachine extends QueuePair.Listener {
    /** Where a connect goes. */
    record Target(IaAddress address, long qualifier) {
        String timeoutReason(Duration timeout) {
            return "qualifier " + qualifier + " at " + address + " did not answer within " + timeout;
        }
    }

    /** Needs no lock. */
    EndpointState state();

    /** Moves between the states that come before a connect or an accept. */
    void setState(EndpointState state);

    /** Needs no lock. */
    Optional<IaAddress> remoteAddress();

    /** Returns where this side connected to, if it did. Needs no lock. */
    Optional<Target> target();

    void connect(Target target, Duration timeout, byte[] privateData);

    void accept(CmRequest request, byte[] privateData);

    void disconnect();

    void disconnectGracefully(long nanos);

    /** Ends what is under way, and stops the queue pair. */
    void close();

    /** Hears, with a queue lock instead, that one of the endpoint's own operations has failed. */
    void operationFailed(String reason);
}
