package org.jdapl.tests.tools;

import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.util.function.IntSupplier;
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

            Background<Void> poster;
            rig.pause();
            try {
                poster = Background.run(post);
                Waiting.until("the receive is posted", () -> outstanding.getAsInt() == 1);
                Thread.sleep(Waiting.QUIET.toMillis());
                assertFalse(poster.isDone(), "the post either did not wait, or held its lock until it gave up");
            } finally {
                rig.resume();
            }
            poster.result();
            Datagrams.send(sender, peer, SIZE, 3);
            receiver.expectSuccess(Operation.RECEIVE, 1, LENGTH);
        }
    }
}
