package org.jdapl.benchmarks.drivers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jdapl.tools.Main;

/** Takes the arguments of a jdapl command that starts its sides as processes, and runs it with a proxy in this JVM. */
public final class BesideProxy {
    private BesideProxy() {}

    public static void main(String[] arguments) throws InterruptedException {
        Path socket = Path.of(Objects.requireNonNull(System.getenv("JDAPL_PROXY_SOCKET")));
        Thread proxy = new Thread(() -> Main.commandLine()
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (failure instanceof InterruptedException) {
                        return 0;
                    }
                    throw failure;
                })
                .execute("proxy"));
        proxy.start();
        while (proxy.isAlive() && !Files.exists(socket)) {
            Thread.sleep(20);
        }
        int status = Main.commandLine().execute(arguments);
        proxy.interrupt();
        proxy.join();
        boolean unused = Path.of(socket + ".lock").toFile().delete();
        System.exit(status);
    }
}
