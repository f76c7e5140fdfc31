package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A command ends with the cause while its peer or the proxy is still stopped. */
@Test(groups = Groups.SLOW)
public final class StoppedPartyTest {
    private static final String ENDLESS = " -b 4096 -B 2000000000 --timeout 3";
    private static final Pattern CONNECTED = Pattern.compile("CONNECTED!");

    @DataProvider
    public Object[][] victims() {
        return new Object[][] {{"-W", true}, {"-u", false}};
    }

    @Test(dataProvider = "victims")
    public void dtestNamesItsSilentPeer(String mode, boolean stopServer) throws IOException {
        try (Tool server = new Tool("dtest " + mode + ENDLESS + ANYWHERE);
                Tool client = new Tool("dtest " + mode + ENDLESS + server.clientArguments())) {
            server.awaitOutput(CONNECTED);
            client.awaitOutput(CONNECTED);
            stop((stopServer ? server : client).handle());
            (stopServer ? client : server).failsWith("the peer has sent no heartbeat for 3 s (--timeout)");
        }
    }

    @Test
    public void aPeerThatOnlyTakesItsTimeIsNotSilent() {
        try (ToolThread server = new ToolThread("dtest -b 64 -B 10 -d 5" + ANYWHERE);
                ToolThread client = new ToolThread("dtest -b 64 -B 10 --timeout 3" + server.clientArguments())) {
            client.succeeds();
            server.succeeds();
        }
    }

    @Test
    public void aClientNamesAServerThatSendsNoRecord() throws IOException {
        try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ToolThread client = new ToolThread("perf --timeout 1 -h 127.0.0.1:" + mute.getLocalPort())) {
            client.failsWith("the peer has sent no address record for 1 s");
        }
    }

    @Test
    public void aPairEndsWhenBothSidesAreStopped() throws IOException {
        try (Tool pair = new Tool("dtest --pair -W" + ENDLESS)) {
            pair.awaitOutput(Pattern.compile("(?s)CONNECTED!.*CONNECTED!"));
            List<ProcessHandle> sides = pair.handle().children().toList();
            for (ProcessHandle side : sides) {
                stop(side);
            }
            pair.failsWith("the client has been stopped for 3 s");
            assertEquals(sides.stream().filter(ProcessHandle::isAlive).toList(), List.of());
        }
    }

    /** An application's timeout for the proxy is set far beyond the test's own. */
    @Test
    public void theCommandsThatInspectDoNotWaitForAStoppedProxy() throws IOException {
        try (ProxyRig rig = new ProxyRig().start()) {
            stop(rig.proxy.handle());
            String[] flags = {"-Djdapl.conf=" + rig.entries, "-Djdapl.proxy.timeout.ms=3600000"};
            String silence = "the proxy at " + rig.socket + " has not answered";
            try (ToolThread status = new ToolThread("proxy --status");
                    Tool one = new Tool("info -P scm", flags);
                    Tool all = new Tool("info --all", flags);
                    Tool doctor = new Tool("doctor", flags)) {
                status.failsWith(silence);
                one.failsWith(silence);
                assertContains(all.succeeds(), "1 of 8 usable");
                assertContains(all.out(), silence);
                doctor.fails();
                assertContains(doctor.out(), "warning  proxy: " + silence);
                assertContains(doctor.out(), "ok       " + ProxyRig.MCM + ": connected");
            }
        }
    }

    private static void stop(ProcessHandle process) throws IOException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -STOP " + process.pid()).start();
        assertEquals(kill.onExit().join().exitValue(), 0);
    }
}
