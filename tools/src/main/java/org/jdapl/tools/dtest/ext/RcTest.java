package org.jdapl.tools.dtest.ext;

import java.util.List;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.ext.StepBarrier.Step;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.OutOfBandSync;

/** One side of the test of immediate data and atomic operations. */
final class RcTest {
    private final DtestxResources resources;
    private final OutOfBandSync meeting;
    private final DtestxRole role;
    private final DtestxReport report;
    private final DtestxWaits waits;
    private final RcSteps exchange;
    private final DtestxPrivateData greeting;

    RcTest(DtestxResources resources, OutOfBandSync meeting, DtestxRole role, DtestxReport report) {
        this.resources = resources;
        this.meeting = meeting;
        this.role = role;
        this.report = report;
        waits = new DtestxWaits(resources, meeting::requirePeer, report);
        exchange = new RcSteps(resources, role, waits, report);
        greeting = resources.greeting(0);
    }

    void run() throws InterruptedException {
        boolean peerIsJdapl = role == DtestxRole.SERVER ? accept() : connect();
        report.say("Connected! 1 endpoints");
        exchange.sendTriplet();
        exchange.awaitTriplet();
        // C's sleeps begin with our write, so ours goes last, when the word is set.
        if (peerIsJdapl && role == DtestxRole.CLIENT) {
            exchange.write();
            exchange.awaitWrite(true);
        } else {
            exchange.awaitWrite(peerIsJdapl);
            exchange.write();
        }
        StepBarrier pace =
                peerIsJdapl ? new StepBarrier.ByMessages(exchange, waits, role) : new StepBarrier.ByClock(waits);
        report.phasePassed("RDMA_WRITE_WITH_IMMEDIATE_DATA");
        if (resources.adapter.attributes().supports(Capability.ATOMICS)) {
            atomics(pace);
        } else {
            report.say("Skipping CMP and SWAP, and FETCH and ADD: the device has no atomic operations");
        }
        pace.part();
    }

    private void atomics(StepBarrier pace) throws InterruptedException {
        pace.before(Step.SWAP);
        exchange.swap();
        pace.before(Step.CHECK_SWAP);
        exchange.checkSwap();
        report.phasePassed("CMP_SWAP");
        pace.before(Step.ADD);
        exchange.add();
        pace.afterLastStep();
        exchange.checkSum();
        report.phasePassed("FETCH_ADD");
    }

    /** Returns whether the client is jdapl. */
    private boolean accept() throws InterruptedException {
        ConnectionRequest request;
        try (ServicePoint listener = Listeners.open(resources.connections, meeting.qualifier())) {
            meeting.invite(listener);
            meeting.awaitAnswer();
            request = waits.connectionEvent(EventType.CONNECTION_REQUEST).request();
        }
        boolean peerIsJdapl =
                greeting.accept(request, List.of(exchange.endpoint)).isPresent();
        waits.connectionEvent(EventType.ESTABLISHED);
        return peerIsJdapl;
    }

    /** Returns whether the server is jdapl. */
    private boolean connect() throws InterruptedException {
        meeting.answer(resources.adapter);
        IaAddress server = meeting.serverAddress();
        while (true) {
            exchange.endpoint.connect(server, meeting.qualifier(), DtestxWaits.LIMIT, greeting.toPrivateData(0));
            Event outcome = waits.connectionEvent();
            if (outcome.type() == EventType.ESTABLISHED) {
                greeting.indexIn(outcome.privateData());
                return greeting.peerIn(outcome.privateData()).isPresent();
            }
            if (!meeting.pauseForRetry(outcome)) {
                throw ConnectionSet.cannotConnect(outcome);
            }
            exchange.reset();
        }
    }
}
