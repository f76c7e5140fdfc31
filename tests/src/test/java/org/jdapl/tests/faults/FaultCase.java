package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.TIMEOUT;

import java.util.stream.Stream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Operation;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.IHookCallBack;
import org.testng.IHookable;
import org.testng.ITestResult;
import org.testng.annotations.DataProvider;

/** What these cases share: the entries, a deadline, and a seed. */
public abstract class FaultCase implements IHookable {
    static final long SEED = Long.getLong("jdapl.test.seed", 1);

    @DataProvider
    public static Object[] entries() {
        return Entries.all();
    }

    @DataProvider
    public static Object[] devices() {
        return Entries.onePerDevice();
    }

    /** Returns all entries, but under emulation one for each device. */
    @DataProvider
    public static Object[] entriesOrDevices() {
        return TestScale.CHOSEN == TestScale.EMULATED ? devices() : entries();
    }

    /** Returns the entries on scif0, and so none in the guest. */
    @DataProvider
    public static Object[] sharedMemory() {
        return Stream.of(Entries.all())
                .filter(entry -> !Dat.query(entry).supports(Capability.OTHER_HOSTS) && !Entries.isProxied(entry))
                .toArray();
    }

    @DataProvider
    public static Object[] firstOfSharedMemory() {
        return Stream.of(sharedMemory()).limit(1).toArray();
    }

    @Override
    public final void run(IHookCallBack body, ITestResult result) {
        Background.run(() -> body.runTestMethod(result)).result(TIMEOUT.multipliedBy(TestScale.of(10, 5, 60)));
    }

    /** Prints a measurement, which tests/soak collects. */
    static void figure(String entry, String what, Object value) {
        System.out.println("figure: " + entry + ": " + what + ": " + value);
    }

    static TestEndpoint newTestEndpoint(String entry, String role) {
        return SharedAdapters.newTestEndpoint(entry, role);
    }

    /** Connects two new endpoints, moves checked bytes by a write and a message, and closes both. */
    static void assertWorks(TestEndpoint first, TestEndpoint second) {
        try (TestEndpoint client = new TestEndpoint(first.adapter());
                TestEndpoint server = new TestEndpoint(second.adapter())) {
            client.connect(server);
            assertMoves(client, Peer.of(server));
        }
    }

    static void assertMoves(TestEndpoint client, Peer server) {
        server.run(remote -> remote.receive(100, 1));
        Contents.write(client.memory(), 0, 5000, 7);
        client.endpoint().postRdmaWrite(client.memory(), 100, 4900, server.memory(), 100, 2);
        client.send(100, 3);
        client.expectSuccess(Operation.RDMA_WRITE, 2, 4900);
        client.expectSuccess(Operation.SEND, 3, 100);
        server.run(remote -> {
            remote.expectSuccess(Operation.RECEIVE, 1, 100);
            Contents.assertHoldsOnly(remote.memory(), 0, 5000, 7);
        });
    }
}
