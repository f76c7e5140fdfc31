package org.jdapl.tools.doctor;

import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** Opens an entry twice, connects one adapter to the other, and moves checked bytes between them. */
interface LoopbackCheck {
    int BYTES = 128 << 10;

    Outcome run(String entry) throws InterruptedException;

    /** The steps of the check, in order. */
    enum Step {
        START("starting an application"),
        OPEN("opening the entry"),
        REGISTER("creating queues and registering memory"),
        CONNECT("connecting two processes"),
        SEND("sending"),
        RDMA("writing and reading by RDMA"),
        CLOSE("disconnecting");

        final String description;

        Step(String description) {
            this.description = description;
        }
    }

    sealed interface Outcome permits Passed, Failed {
        default boolean failedAt(Step step) {
            return this instanceof Failed failure && failure.step() == step;
        }
    }

    /**
     * The bytes have arrived.
     *
     * @param onLoopback whether the device reaches other hosts, while the adapter's address is of no use to them
     */
    record Passed(String locality, boolean onLoopback) implements Outcome {
        boolean isProxied() {
            return !locality.equals("HST");
        }
    }

    /** Where and why the check failed. The type is null unless the library threw an exception. */
    record Failed(Step step, String reason, @Nullable ReturnType type) implements Outcome {}
}
