package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The post of a UD receive waits until the proxy has given it to the device, and holds no lock meanwhile. */
public final class ProxyReceiveWaitTest {
    private static final int SIZE = 8;
    private static final int LENGTH = Endpoint.DATAGRAM_HEADER_BYTES + SIZE;

    @DataProvider
    public Object[] usesSrq() {
        return new Object[] {false, true};
    }

    @Test(dataProvider = "usesSrq")
    public void postThatWaitsForTheProxyBlocksNoOtherThread(boolean usesSrq) throws IOException, InterruptedException {
        try (ProxyRig rig = new ProxyRig().start();
                InterfaceAdapter proxied = rig.openAs("MFO");
                InterfaceAdapter direct = rig.openAs("HST")) {
            TestEndpoint receiver = new TestEndpoint(proxied);
            TestEndpoint sender = new TestEndpoint(direct);
            SharedReceiveQueue srq = receiver.zone().createSharedReceiveQueue(4, 1);
            Endpoint endpoint = Datagrams.use(receiver, options -> usesSrq ? options.sharedReceiveQueue(srq) : options);
            Datagrams.use(sender);
            AddressHandle peer = Datagrams.handle(sender, receiver);
            Runnable post = usesSrq
                    ? () -> srq.postReceive(receiver.memory(), 0, LENGTH, 1)
                    : () -> receiver.receive(LENGTH, 1);
            // Each of these takes the lock under which its receives are posted.
            IntSupplier outstanding = usesSrq ? srq::outstanding : endpoint::outstandingReceives;

            // The first round loads the classes, which would use up the time for which a post waits.
            post.run();
            Datagrams.send(sender, peer, SIZE, 2);
            receiver.expectSuccess(Operation.RECEIVE, 1, LENGTH);

            long proxy = rig.proxy.handle().pid();
            Background<Void> poster;
            signal("STOP", proxy);
            try {
                Waiting.until("the proxy has stopped", () -> isStopped(proxy));
                poster = Background.run(post);
                Waiting.until("the receive is posted", () -> outstanding.getAsInt() == 1);
                Thread.sleep(Waiting.QUIET.toMillis());
                assertFalse(poster.isDone(), "the post either did not wait, or held its lock until it gave up");
            } finally {
                signal("CONT", proxy);
            }
            poster.result();
            Datagrams.send(sender, peer, SIZE, 3);
            receiver.expectSuccess(Operation.RECEIVE, 1, LENGTH);
        }
    }

    private static void signal(String name, long pid) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start();
        assertEquals(kill.waitFor(), 0, "the exit status of kill");
    }

    private static boolean isStopped(long pid) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
            for (Path thread : threads.toList()) {
                if (!Files.readString(thread.resolve("status")).contains("(stopped)")) {
                    return false;
                }
            }
            return true;
        } catch (IOException threadHasEnded) {
            return false;
        }
    }
}
