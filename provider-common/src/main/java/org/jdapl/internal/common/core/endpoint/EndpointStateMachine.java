package org.jdapl.internal.common.core.endpoint;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.value.Durations;

/**
 * What connect, accept and disconnect mean for one service type. The caller has checked the arguments, and holds the
 * control lock unless a method says otherwise.
 */
interface EndpointStateMachine extends QueuePair.Listener {
    /** Where a connect goes. */
    record Target(IaAddress address, long qualifier) {
        String timeoutReason(Duration timeout, CmConnection attempt) {
            String waitingFor = attempt.waitingFor();
            return "qualifier " + qualifier + " at " + address + " did not answer within " + Durations.seconds(timeout)
                    + (waitingFor.isEmpty() ? "" : ": " + waitingFor);
        }
    }

    /** Returns the state. The caller needs no lock. */
    EndpointState state();

    /** Moves between the states that come before a connect or an accept. */
    void setState(EndpointState state);

    /** Returns the peer's address. The caller needs no lock. */
    Optional<IaAddress> remoteAddress();

    /** Returns where this side connected to, if it is the active side. The caller needs no lock. */
    Optional<Target> target();

    CmStart connect(Target target, Duration timeout, byte[] privateData);

    CmStart accept(CmRequest request, byte[] privateData);

    void disconnect();

    void disconnectGracefully(long nanos);

    /** Ends the connection or the attempts that are under way. */
    void close();

    /**
     * Reports that one of the endpoint's operations has failed. The caller may hold a queue lock and no control lock.
     */
    void operationFailed(String reason);
}
