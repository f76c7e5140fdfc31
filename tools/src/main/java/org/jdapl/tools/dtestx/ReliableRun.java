package org.jdapl.tools.dtestx;

import java.util.List;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.Listeners;
import org.jdapl.tools.common.Meeting;
import org.jdapl.tools.dtestx.Pace.Step;

/** One side of the test of immediate data and atomic operations. */
final class ReliableRun {
    private final Resources resources;
    private final Meeting meeting;
    private final Role role;
    private final Report report;
    private final Waits waits;
    private final Exchange exchange;
    private final Greeting greeting;

    ReliableRun(Resources resources, Meeting meeting, Role role, Report report) {
        this.resources = resources;
        this.meeting = meeting;
        this.role = role;
        this.report = report;
        waits = new Waits(resources, meeting::requirePeer, report);
        exchange = new Exchange(resources, role, waits, report);
        greeting = resources.greeting(0);
    }

    void run() throws InterruptedException {
        boolean peerIsJdapl = role == Role.SERVER ? accept() : connect();
        report.say("Connected! 1 endpoints");
        exchange.sendTriplet();
        exchange.awaitTriplet();
        // C's sleeps begin with our write, so ours goes last, when the word is set.
        if (peerIsJdapl && role == Role.CLIENT) {
            exchange.write();
            exchange.awaitWrite(true);
        } else {
            exchange.awaitWrite(peerIsJdapl);
            exchange.write();
        }
        Pace pace = peerIsJdapl ? new Pace.ByMessages(exchange, waits, role) : new Pace.ByClock(waits);
        report.phasePassed("RDMA_WRITE_WITH_IMMEDIATE_DATA");
        if (resources.adapter.attributes().supports(Capability.ATOMICS)) {
            atomics(pace);
        } else {
            report.say("Skipping CMP and SWAP, and FETCH and ADD: the device has no atomic operations");
        }
        pace.part();
    }

    private void atomics(Pace pace) throws InterruptedException {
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
            exchange.endpoint.connect(server, meeting.qualifier(), Waits.LIMIT, greeting.toPrivateData(0));
            Event outcome = waits.connectionEvent();
            if (outcome.type() == EventType.ESTABLISHED) {
                greeting.indexIn(outcome.privateData());
                return greeting.peerIn(outcome.privateData()).isPresent();
            }
            if (!meeting.pauseForRetry(outcome)) {
                throw Connections.cannotConnect(outcome);
            }
            exchange.reset();
        }
    }
}
