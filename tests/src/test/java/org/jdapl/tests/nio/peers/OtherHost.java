package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import java.io.IOException;
import java.util.List;
import org.testng.SkipException;

/** A second network namespace, which a veth pair joins to this one. */
final class OtherHost implements AutoCloseable {
    static final String NEAR = "198.51.100.1";
    static final String FAR = "198.51.100.2";

    /** The namespace lasts as long as this process, which ends with its input. */
    private final Process holder;

    OtherHost() throws IOException {
        if (System.getenv("JDAPL_TEST_IN_NETNS") == null) {
            String reason = "this adds a network interface, so it needs the namespace that tests/scif makes for root";
            assertNotEquals(System.getenv("CI"), "true", reason);
            throw new SkipException(reason);
        }
        holder = new ProcessBuilder("unshare", "-n", "sh", "-c", "echo && exec cat")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        assertEquals(holder.getInputStream().read(), '\n', "the sign that the namespace is there");
        Shell.run("""
                ip link add name near type veth peer name far netns %d
                ip address add %s/24 dev near
                ip link set near up
                %s sh -ec 'ip link set lo up; ip address add %s/24 dev far; ip link set far up'
                """.formatted(holder.pid(), NEAR, String.join(" ", wrapper()), FAR));
    }

    JdaplProgram start(String... settings) throws IOException {
        return new JdaplProgram(wrapper(), settings);
    }

    @Override
    public void close() {
        // The kernel would remove the pair only some time after the namespace.
        Shell.run("ip link delete near");
        holder.destroyForcibly();
    }

    private List<String> wrapper() {
        return List.of("nsenter", "--net", "--target", Long.toString(holder.pid()));
    }
}
