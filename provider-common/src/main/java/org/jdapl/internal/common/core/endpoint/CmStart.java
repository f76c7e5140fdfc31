package org.jdapl.internal.common.core.endpoint;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.os.Futures;
import org.jspecify.annotations.Nullable;

/**
 * A connect or an accept that a CM in another process may yet refuse. The application's call waits for the answer
 * without the control lock, and throws a refusal. If the call has stopped waiting, a refusal ends the attempt with an
 * event.
 */
final class CmStart {
    private final Resource endpoint;
    private final CompletableFuture<Void> answered = new CompletableFuture<>();
    private @Nullable DatException refusal;
    private boolean callerWaits = true;

    /**
     * Watches a connection that the CM has just returned. Both actions run under the control lock.
     *
     * @param undo puts the endpoint back as it was before the call
     * @param end ends the attempt with an event that has the given reason
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    CmStart(Resource endpoint, CmConnection connection, Runnable undo, Consumer<String> end) {
        assert endpoint.holdsControlLock();
        this.endpoint = endpoint;
        connection.started().whenComplete((result, error) -> {
            if (error != null && !answered.isDone()) {
                assert endpoint.holdsControlLock();
                DatException failure = Futures.failureIn(error);
                if (callerWaits) {
                    refusal = failure;
                    undo.run();
                } else {
                    end.accept(String.valueOf(failure.getMessage()));
                }
            }
            answered.complete(null);
        });
    }

    /** Tells whether the CM has taken the attempt on, so that there is nothing to wait for. */
    boolean isTakenOn() {
        assert endpoint.holdsControlLock();
        return answered.isDone() && refusal == null;
    }

    /** Reports that the attempt has ended, for example at its timeout, so that the CM's answer no longer matters. */
    void attemptEnded() {
        assert endpoint.holdsControlLock();
        answered.complete(null);
    }

    /** Waits for the CM's answer, the end of the attempt or an interrupt, and throws if the CM has refused. */
    void await() {
        Futures.await(answered, endpoint::isClosed);
        synchronized (endpoint.controlLock()) {
            callerWaits = false;
            if (refusal != null) {
                throw refusal;
            }
        }
    }
}
