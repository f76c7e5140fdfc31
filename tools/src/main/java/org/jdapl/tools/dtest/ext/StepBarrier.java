package org.jdapl.tools.dtest.ext;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;

/**
 * Keeps the two sides of a reliable connection in step. A barrier is needed because an atomic operation causes no event
 * at its target.
 */
interface StepBarrier {
    /** Returns when the peer is ready for a step. */
    void before(Step step) throws InterruptedException;

    /** Returns when the peer has made its last atomic operation. */
    void afterLastStep() throws InterruptedException;

    /** Ends the connection normally. */
    void disconnect() throws InterruptedException;

    /**
     * A step, and the time at which to take it against a C peer. C's clock starts with our write. C swaps at 1 s,
     * checks and sets its word at 3 s, adds at 4 s and 5 s, and checks at 6 s. Our times leave the widest margin that
     * this schedule allows.
     */
    enum Step {
        SWAP(1000),
        CHECK_SWAP(2500),
        ADD(4500);

        private final long millis;

        Step(long millis) {
            this.millis = millis;
        }
    }

    /** The barrier for a C peer, which only sleeps between its steps, and disconnects when it is done. */
    final class ByClock implements StepBarrier {
        private final long start = System.nanoTime();
        private final DtestxResources resources;
        private boolean peerHasLeft;

        ByClock(DtestxResources resources) {
            this.resources = resources;
        }

        @Override
        public void before(Step step) throws InterruptedException {
            long due = start + TimeUnit.MILLISECONDS.toNanos(step.millis);
            resources.stayConnected(Duration.ofNanos(Math.max(0, due - System.nanoTime())));
        }

        @Override
        public void afterLastStep() throws InterruptedException {
            resources.awaitConnectionEvent(EventType.DISCONNECTED);
            peerHasLeft = true;
        }

        @Override
        public void disconnect() throws InterruptedException {
            if (!peerHasLeft) {
                afterLastStep();
            }
        }
    }

    /**
     * The barrier for a jdapl peer. The client sends an empty message when it is ready, and the server replies when it
     * is ready too.
     */
    final class ByMessages implements StepBarrier {
        private final RcSteps steps;
        private final DtestxResources resources;
        private final DtestxRole role;

        ByMessages(RcSteps steps, DtestxResources resources, DtestxRole role) {
            this.steps = steps;
            this.resources = resources;
            this.role = role;
        }

        @Override
        public void before(Step step) throws InterruptedException {
            exchangeReady();
        }

        @Override
        public void afterLastStep() throws InterruptedException {
            exchangeReady();
        }

        @Override
        public void disconnect() throws InterruptedException {
            // One more barrier ensures that neither side passes unless the other side's checks have passed.
            exchangeReady();
            if (role == DtestxRole.CLIENT) {
                steps.endpoint.disconnect();
            }
            resources.awaitConnectionEvent(EventType.DISCONNECTED);
        }

        private void exchangeReady() throws InterruptedException {
            if (role == DtestxRole.CLIENT) {
                steps.sendEmptyMessage();
            }
            resources.awaitReceive(Operation.RECEIVE, 0);
            if (role == DtestxRole.SERVER) {
                steps.sendEmptyMessage();
            }
        }
    }
}
