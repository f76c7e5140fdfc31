package org.jdapl.tools.dtest.ext;

import java.util.List;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.dtest.common.CProvider;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.ext.StepBarrier.Step;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.OutOfBandSync;

/** One side of the test of immediate data and atomic operations. */
final class RcTest {
    private final DtestxResources resources;
    private final OutOfBandSync sync;
    private final DtestxRole role;
    private final DtestxReport report;

    private final RcSteps steps;
    private final DtestxPrivateData ownData;

    RcTest(DtestxResources resources, OutOfBandSync sync, DtestxRole role, DtestxReport report) {
        this.resources = resources;
        this.sync = sync;
        this.role = role;
        this.report = report;

        steps = new RcSteps(resources, role, report);
        ownData = resources.privateData(0);
    }

    void run() throws InterruptedException {
        boolean peerIsJdapl = role == DtestxRole.SERVER ? accept() : connect();
        report.say("Connected! 1 endpoints");
        steps.sendTriplet();
        steps.awaitTriplet();
        // A C peer's timed steps start when our write arrives, so we write last, after our word is set.
        if (peerIsJdapl && role == DtestxRole.CLIENT) {
            steps.write();
            steps.awaitWrite(true);
        } else {
            steps.awaitWrite(peerIsJdapl);
            steps.write();
        }
        StepBarrier barrier =
                peerIsJdapl ? new StepBarrier.ByMessages(steps, resources, role) : new StepBarrier.ByClock(resources);
        report.phasePassed("RDMA_WRITE_WITH_IMMEDIATE_DATA");
        AdapterAttributes attributes = resources.adapter().attributes();
        if (!attributes.supports(Capability.ATOMICS)) {
            report.say("Skipping CMP and SWAP, and FETCH and ADD: the device has no atomic operations");
        } else if (!peerIsJdapl && CProvider.lacksReadsAndAtomics(attributes)) {
            report.say("Skipping CMP and SWAP, and FETCH and ADD, as C's dtestx does with mcm");
        } else {
            atomics(barrier);
        }
        barrier.disconnect();
    }

    private void atomics(StepBarrier barrier) throws InterruptedException {
        barrier.before(Step.SWAP);
        steps.swap();
        barrier.before(Step.CHECK_SWAP);
        steps.checkSwap();
        report.phasePassed("CMP_SWAP");
        barrier.before(Step.ADD);
        steps.add();
        barrier.afterLastStep();
        steps.checkSum();
        report.phasePassed("FETCH_ADD");
    }

    /** Returns whether the client is jdapl. */
    private boolean accept() throws InterruptedException {
        ConnectionRequest request;
        try (ServicePoint listener = Listeners.open(resources.connections, sync.qualifier())) {
            sync.publishAddress(listener);
            sync.receiveClientAddress();
            request =
                    resources.awaitConnectionEvent(EventType.CONNECTION_REQUEST).request();
        }
        boolean peerIsJdapl = ownData.accept(request, List.of(steps.endpoint)).isPresent();
        resources.awaitConnectionEvent(EventType.ESTABLISHED);
        return peerIsJdapl;
    }

    /** Returns whether the server is jdapl. */
    private boolean connect() throws InterruptedException {
        sync.sendClientAddress(resources.adapter());
        IaAddress server = sync.serverAddress();
        while (true) {
            steps.endpoint.connect(server, sync.qualifier(), DtestxResources.TIMEOUT, ownData.toPrivateData(0));
            Event outcome = resources.awaitConnectionEvent();
            if (outcome.type() == EventType.ESTABLISHED) {
                ownData.indexIn(outcome.privateData());
                return ownData.peerIn(outcome.privateData()).isPresent();
            }
            if (!sync.pauseForRetry(outcome)) {
                throw ConnectionSet.cannotConnect(outcome);
            }
            steps.reset();
        }
    }
}
