package org.jdapl.tests.support;

import java.io.Serializable;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.RemoteRegion;

/**
 * The other end of a test, in this process or another. Steps travel to it as serialized lambdas, so they can capture
 * only serializable values, and not the test itself.
 */
public interface Peer extends AutoCloseable {
    /** A step that has a serializable result. */
    interface Query<T> extends Serializable {
        T on(TestEndpoint testEndpoint) throws Exception;
    }

    /** A step that has no result. */
    interface Action extends Serializable {
        void on(TestEndpoint testEndpoint) throws Exception;
    }

    /** Returns a peer in this process. */
    static Peer of(TestEndpoint testEndpoint) {
        return new Peer() {
            @Override
            public <T> T ask(Query<T> query) {
                try {
                    return query.on(testEndpoint);
                } catch (Exception e) {
                    throw Background.unchecked(e);
                }
            }

            @Override
            public void close() {
                testEndpoint.close();
            }
        };
    }

    /** Has the peer take a step, and returns its result or throws its failure. */
    <T> T ask(Query<T> query);

    /** Has the peer take a step, and waits until it has. */
    default void run(Action action) {
        ask(testEndpoint -> {
            action.on(testEndpoint);
            return null;
        });
    }

    default IaAddress address() {
        return IaAddress.fromBytes(
                ask(testEndpoint -> testEndpoint.adapter().address().toBytes()));
    }

    /** Returns the qualifier of the peer's service point. */
    default long qualifier() {
        return ask(testEndpoint -> testEndpoint.servicePoint().qualifier());
    }

    /** Returns the peer's current region. */
    default RemoteRegion memory() {
        return RemoteRegion.fromTriplet(
                ask(testEndpoint -> testEndpoint.memory().remote().toTriplet()));
    }

    @Override
    void close();
}
