package org.jdapl.tools.dtest.ext;

import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.pair.EventWaiter;

/**
 * Runs every step of both sides over a loopback connection within one adapter. A C peer never waits for us, and on a
 * slow machine the first use of a code path, with its class loading and native calls, can outlast C's sleeps.
 */
final class WarmUp {
    private static final Mode MODE = new Mode(DtestxOptions.DEFAULT_SIZE, 0, false);

    private WarmUp() {}

    static void run(InterfaceAdapter adapter) throws InterruptedException {
        DtestxReport silent = new DtestxReport(new PrintWriter(Writer.nullWriter()), true);
        try (DtestxResources serverResources =
                        new DtestxResources(adapter, MODE, EventWaiter.LivenessCheck.NONE, silent);
                DtestxResources clientResources =
                        new DtestxResources(adapter, MODE, EventWaiter.LivenessCheck.NONE, silent)) {

            RcSteps server = new RcSteps(serverResources, DtestxRole.SERVER, silent);
            RcSteps client = new RcSteps(clientResources, DtestxRole.CLIENT, silent);
            ServicePoint listener = adapter.createPublicServicePoint(serverResources.connections);
            client.endpoint.connect(adapter.address(), listener.qualifier(), DtestxResources.TIMEOUT);
            serverResources
                    .awaitConnectionEvent(EventType.CONNECTION_REQUEST)
                    .request()
                    .accept(server.endpoint);
            clientResources.awaitConnectionEvent(EventType.ESTABLISHED);
            serverResources.awaitConnectionEvent(EventType.ESTABLISHED);

            List<RcSteps> both = List.of(server, client);
            take(both, RcSteps::sendTriplet, RcSteps::awaitTriplet, RcSteps::write, side -> side.awaitWrite(true));
            serverResources.stayConnected(Duration.ofMillis(1));
            if (adapter.attributes().supports(Capability.ATOMICS)) {
                take(both, RcSteps::swap, RcSteps::checkSwap, RcSteps::add, RcSteps::checkSum);
            }
            client.endpoint.disconnect();
            serverResources.awaitConnectionEvent(EventType.DISCONNECTED);
        }
    }

    private static void take(List<RcSteps> sides, Step... steps) throws InterruptedException {
        for (Step step : steps) {
            for (RcSteps side : sides) {
                step.take(side);
            }
        }
    }

    private interface Step {
        void take(RcSteps side) throws InterruptedException;
    }
}
