package org.jdapl.tools.dtest.ext;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;

/** Keeps the two sides of a reliable connection in step, since an atomic operation tells its target nothing. */
interface StepBarrier {
    /** Returns when the peer is ready for a step. */
    void before(Step step) throws InterruptedException;

    /** Returns when the peer has made its last atomic operation. */
    void afterLastStep() throws InterruptedException;

    /** Ends the connection in good order. */
    void part() throws InterruptedException;

    /**
     * A step, and when to take it against C. C's clock starts with our write. It swaps at 1 s, checks and sets its word at
     * 3 s, adds at 4 s and 5 s, and checks at 6 s; these times keep as clear of those as they can.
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

    /** With C, which goes by its sleeps alone, and disconnects when it is done. */
    final class ByClock implements StepBarrier {
        private final long start = System.nanoTime();
        private final DtestxWaits waits;
        private boolean peerHasLeft;

        ByClock(DtestxWaits waits) {
            this.waits = waits;
        }

        @Override
        public void before(Step step) throws InterruptedException {
            long due = start + TimeUnit.MILLISECONDS.toNanos(step.millis);
            waits.stayConnected(Duration.ofNanos(Math.max(0, due - System.nanoTime())));
        }

        @Override
        public void afterLastStep() throws InterruptedException {
            waits.connectionEvent(EventType.DISCONNECTED);
            peerHasLeft = true;
        }

        @Override
        public void part() throws InterruptedException {
            if (!peerHasLeft) {
                afterLastStep();
            }
        }
    }

    /** With jdapl: the client sends an empty message when it is ready, and the server answers when it is too. */
    final class ByMessages implements StepBarrier {
        private final RcSteps exchange;
        private final DtestxWaits waits;
        private final DtestxRole role;

        ByMessages(RcSteps exchange, DtestxWaits waits, DtestxRole role) {
            this.exchange = exchange;
            this.waits = waits;
            this.role = role;
        }

        @Override
        public void before(Step step) throws InterruptedException {
            meet();
        }

        @Override
        public void afterLastStep() throws InterruptedException {
            meet();
        }

        @Override
        public void part() throws InterruptedException {
            // So that neither side passes unless the other's checks have.
            meet();
            if (role == DtestxRole.CLIENT) {
                exchange.endpoint.disconnect();
            }
            waits.connectionEvent(EventType.DISCONNECTED);
        }

        private void meet() throws InterruptedException {
            if (role == DtestxRole.CLIENT) {
                exchange.sendEmptyMessage();
            }
            waits.receive(Operation.RECEIVE, 0);
            if (role == DtestxRole.SERVER) {
                exchange.sendEmptyMessage();
            }
        }
    }
}
