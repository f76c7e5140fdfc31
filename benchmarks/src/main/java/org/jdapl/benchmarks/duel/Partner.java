package org.jdapl.benchmarks.duel;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import org.jdapl.benchmarks.programs.Words;
import org.jspecify.annotations.Nullable;

/** The other JVM of a duel. The leader starts the follower, and tells it numbers through its standard input. */
final class Partner {
    private static final String DIRECTORY = "duel.directory";

    private final @Nullable Process follower;

    private Partner(@Nullable Process follower) {
        this.follower = follower;
    }

    /** Returns the directory that the leader has passed to this JVM, or null if this is the leader. */
    static @Nullable String inheritedDirectory() {
        return System.getProperty(DIRECTORY);
    }

    /** Returns the partner of the follower. */
    static Partner leader() {
        haltWhenFailed(ProcessHandle.current().parent().orElseThrow());
        return new Partner(null);
    }

    static Partner startFollower(Path directory, List<String> arguments) throws IOException {
        Process follower = new ProcessBuilder(Words.of(
                        List.of(Path.of(System.getProperty("java.home"), "bin", "java")),
                        ManagementFactory.getRuntimeMXBean().getInputArguments(),
                        List.of("-D" + DIRECTORY + "=" + directory, "-cp", System.getProperty("java.class.path")),
                        Duel.class.getName(),
                        arguments))
                .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        var unused = follower.onExit().thenAccept(ended -> {
            if (ended.exitValue() != 0) {
                Runtime.getRuntime().halt(1);
            }
        });
        return new Partner(follower);
    }

    /** Tells whether this JVM is the leader. */
    boolean leads() {
        return follower != null;
    }

    void tell(long number) throws IOException {
        if (follower != null) {
            DataOutputStream pipe = new DataOutputStream(follower.getOutputStream());
            pipe.writeLong(number);
            pipe.flush();
        }
    }

    long listen() throws IOException {
        return new DataInputStream(System.in).readLong();
    }

    /** Lets the follower sleep until the leader has called this too. */
    void release() throws IOException {
        if (leads()) {
            tell(0);
        } else {
            listen();
        }
    }

    void awaitExit() throws InterruptedException {
        if (follower != null) {
            follower.waitFor();
        }
    }

    /** A side that has lost its partner would spin for ever. */
    private static void haltWhenFailed(ProcessHandle leader) {
        var unused = leader.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
    }
}
