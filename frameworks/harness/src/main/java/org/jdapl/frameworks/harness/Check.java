package org.jdapl.frameworks.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** Runs the programs that the arguments name on the provider, with this JDK, and prints a line for each. */
public final class Check {
    @FunctionalInterface
    private interface Program {
        /** Checks what arrived, lets the JVMs exit, and returns the bytes of payload. */
        long run(Jvms jvms) throws IOException, InterruptedException;
    }

    private static final Map<String, Program> PROGRAMS = Map.of(
            "grpc", jvms -> Grpc.check(jvms, "plain"),
            "grpc-shaded",
                    jvms -> Grpc.check(jvms, "shaded", "-Dio.grpc.netty.shaded.io.netty.transport.noNative=true"),
            "jetty", Jetty::checkHttp,
            "jetty-tls", Jetty::checkHttps,
            "kafka", Kafka::check,
            "spark", Spark::check);

    private Check() {}

    public static void main(String[] names) throws InterruptedException {
        boolean passed = true;
        for (String name : names) {
            passed &= passes(name);
        }
        System.exit(passed ? 0 : 1);
    }

    private static boolean passes(String name) throws InterruptedException {
        Program program = PROGRAMS.get(name);
        if (program == null) {
            throw new IllegalArgumentException("there is no program " + name);
        }
        long start = System.nanoTime();
        try (Jvms jvms = new Jvms(Path.of(System.getProperty("java.home")), Jvms.Provider.JDAPL)) {
            report("pass", name, start, jvms.finish(program.run(jvms)));
            return true;
        } catch (IOException e) {
            report("FAIL", name, start, e.toString());
            return false;
        }
    }

    private static void report(String outcome, String name, long start, String detail) {
        System.out.printf(
                "%s: %s on Java %d, in %d s: %s%n",
                outcome,
                name,
                Runtime.version().feature(),
                Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                detail);
    }
}
