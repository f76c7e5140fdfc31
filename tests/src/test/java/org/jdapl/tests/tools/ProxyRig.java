package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.Waiting;

/** A proxy in a JVM of its own, and entries that lead to it. This JVM and its children use it until it is closed. */
final class ProxyRig implements AutoCloseable {
    static final String MCM = "ofa-v2-scif0-m";

    private static final String SOCKET_PROPERTY = "jdapl.proxy.socket";

    final Scratch scratch = new Scratch();
    final Path socket = scratch.directory().resolve("proxy.sock");
    final Path entries = scratch.directory().resolve("dat.conf");
    final Path options = scratch.directory().resolve("mpxyd.conf");

    Tool proxy;

    /** Writes the files, and starts nothing. */
    ProxyRig(String... optionLines) throws IOException {
        System.setProperty(SOCKET_PROPERTY, socket.toString());
        Files.write(options, List.of(optionLines));
        Files.write(
                entries,
                List.of(
                        line(MCM, "mcm", "scif0", ""),
                        line(MCM + "-mss", "mcm", "scif0", "proxy"),
                        line(MCM + "-mxs", "mcm", "scif0", "proxy=mxs"),
                        line(MCM + "-mfo", "mcm", "scif0", "Proxy = MFO"),
                        line("scm", "scm", "scif0", "proxy"),
                        line("scm-mss", "scm", "scif0", "proxy=mss"),
                        line("absent", "mcm", "scif7", "proxy"),
                        line("misspelt", "mcm", "scif0", "proxy=mxx")));
    }

    ProxyRig start(String... jvmFlags) throws IOException {
        if (proxy != null) {
            proxy.close();
        }
        proxy = new Tool("proxy --config " + options, jvmFlags);
        proxy.awaitOutput(Pattern.compile("ready"));
        return this;
    }

    InterfaceAdapter open(String entry) {
        return Registry.load(entries).open(entry);
    }

    InterfaceAdapter openAs(String locality) {
        return open(Localities.entry(MCM, locality));
    }

    PeerProcess startPeer(String entry) {
        return PeerProcess.start(entry, Map.of("DAT_OVERRIDE", entries.toString()));
    }

    /** Stops the proxy with SIGSTOP. */
    void pause() {
        run("sh", "-c", "kill -STOP " + proxy.handle().pid());
        Waiting.until(
                "the proxy has stopped", () -> Proc.isStopped(proxy.handle().pid()));
    }

    void resume() {
        run("sh", "-c", "kill -CONT " + proxy.handle().pid());
    }

    /** Sets the running proxy's soft limit on descriptors. */
    void limitDescriptors(long limit) {
        run("prlimit", "--pid", "" + proxy.handle().pid(), "--nofile=" + limit + ":");
    }

    String status(String flags) {
        try (ToolThread run = new ToolThread("proxy --status " + flags)) {
            return run.succeeds();
        }
    }

    @Override
    public void close() {
        System.clearProperty(SOCKET_PROPERTY);
        if (proxy != null) {
            proxy.close();
        }
        scratch.close();
    }

    private static void run(String... command) {
        try {
            assertEquals(new ProcessBuilder(command).start().waitFor(), 0, "the exit status of " + List.of(command));
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static String line(String name, String connectionManager, String device, String platform) {
        return name + " u2.0 nonthreadsafe default libdaplo" + connectionManager + ".so.2 dapl.2.0 \"" + device
                + " 1\" \"" + platform + "\"";
    }
}
