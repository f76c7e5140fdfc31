package org.jdapl.tests.nio.peers;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Operation;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Signal;
import org.testng.annotations.Test;

/** A program that uses jdapl's API under the provider, to which the library's own NIO channels then go. */
public final class OwnSocketChecks extends PeersCase {
    private static final String SCM = "ofa-v2-scif0";
    private static final int CONNECTIONS = 20;

    @Test
    public void scmAndNotificationChannelsWork() {
        PeerProcess client = startWithBothJars();
        PeerProcess server = startWithBothJars();
        long qualifier = server.qualifier();
        for (int i = 0; i < CONNECTIONS; i++) {
            client.run(side -> side.useDepth(4).connect(IaAddress.of(LOOPBACK), qualifier, TIMEOUT));
            server.run(side -> {
                side.useDepth(4);
                side.accept();
                side.receive(100, 1);
            });
            client.run(side -> {
                side.expect(EventType.ESTABLISHED);
                Contents.write(side.memory(), 0, 100, 7);
                side.send(100, 2);
                side.expectSuccess(Operation.SEND, 2, 100);
            });
            server.run(side -> {
                try (NotificationObject notification = side.newNotificationObject(side.events())) {
                    notification.arm();
                    assertTrue(Signal.CHANNEL.await(notification, TIMEOUT), "the notification's channel is readable");
                }
                side.expectSuccess(Operation.RECEIVE, 1, 100);
                Contents.assertHolds(side.memory(), 0, 100, 7);
                side.endpoint().disconnectGracefully(TIMEOUT);
                side.expectEnd(EventType.DISCONNECTED);
            });
            client.run(side -> side.expectEnd(EventType.DISCONNECTED));
        }
        for (PeerProcess peer : List.of(client, server)) {
            Counts counts = peer.ask(side -> Counts.now());
            assertTrue(counts.tcpBytes() + counts.movedBytes() > 0, "scm has not used the provider: " + counts);
        }
    }

    private PeerProcess startWithBothJars() {
        String classPath = JdaplProgram.JAR + ":" + System.getProperty("java.class.path");
        PeerProcess peer =
                PeerProcess.start(SCM, Map.of(), List.of(), List.of("-cp", classPath, JdaplProgram.FLAG, "-D" + EAGER));
        own(peer::kill);
        return peer;
    }
}
