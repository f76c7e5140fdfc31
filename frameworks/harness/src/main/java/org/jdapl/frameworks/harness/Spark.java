package org.jdapl.frameworks.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A Spark driver, which also is the master and the workers, and two executor JVMs. */
final class Spark implements Workload {
    private static final int EXECUTORS = 2;
    private static final int MEBIBYTES = 256;
    private static final int SHORT_SHUFFLES = 4;
    private static final int CHECKED_SHUFFLES = 4;

    private final Jvms jvms;
    private final Path home;
    private final Child driver;
    private long payload;

    Spark(Jvms jvms) throws IOException {
        this.jvms = jvms;
        home = jvms.directory.resolve("spark");
        List<String> classPath = Jvms.classPath("spark");
        install(classPath.subList(1, classPath.size()));
        List<String> executorClassPath = new ArrayList<>(jvms.provider.jars);
        executorClassPath.add(classPath.get(0));
        Stream<String> settings = Stream.of(
                // What a user must set. The default mode would take Netty's epoll, which never meets the provider.
                "spark.io.mode.default=NIO",
                "spark.executor.extraClassPath=" + String.join(File.pathSeparator, executorClassPath),
                "spark.executor.extraJavaOptions=" + String.join(" ", jvms.provider.flags),
                // The cluster, whose first job waits for both executors.
                "spark.master=local-cluster[" + EXECUTORS + ",1,1024]",
                "spark.cores.max=" + EXECUTORS,
                "spark.scheduler.minRegisteredResourcesRatio=1",
                "spark.scheduler.maxRegisteredResourcesWaitingTime=10min",
                // The pages of the master and the workers have no such switch. They listen on the loopback.
                "spark.ui.enabled=false",
                "spark.log.level=WARN",
                // Executors on one host would otherwise read each other's files.
                "spark.shuffle.readHostLocalDisk=false",
                // A second try would hide a broken connection.
                "spark.shuffle.io.maxRetries=0",
                "spark.task.maxFailures=1",
                "spark.stage.maxConsecutiveAttempts=1");
        driver = jvms.start(
                "driver",
                "spark",
                settings.map(setting -> "-D" + setting).toList(),
                "org.jdapl.frameworks.spark.Shuffle");
        driver.await("ready");
        for (Path log : executorLogs()) {
            jvms.adopt(log);
        }
        // The executors connect for their first fetch, most of which is through before the connection has moved.
        for (int i = 0; i < SHORT_SHUFFLES; i++) {
            shuffle(1);
        }
    }

    /** Returns the bytes of payload. */
    static long check(Jvms jvms) throws IOException, InterruptedException {
        Spark spark = new Spark(jvms);
        for (int i = 0; i < CHECKED_SHUFFLES; i++) {
            spark.shuffle();
        }
        return spark.stop();
    }

    /** Runs a job, and returns the bytes that it shuffled. About half of them cross between the executors. */
    long shuffle() throws IOException {
        return shuffle(MEBIBYTES);
    }

    private long shuffle(long mebibytes) throws IOException {
        payload += Long.parseLong(driver.ask("" + mebibytes));
        return mebibytes << 20;
    }

    @Override
    public long stop() throws IOException, InterruptedException {
        driver.finish();
        // The workers replace an executor that has died.
        executorLogs();
        return payload;
    }

    /** Makes as much of a Spark installation as the workers need to start executors. */
    private void install(List<String> jars) throws IOException {
        Path links = Files.createDirectories(home.resolve("jars"));
        for (String jar : jars) {
            Files.createSymbolicLink(links.resolve(Path.of(jar).getFileName()), Path.of(jar));
        }
        Files.createFile(home.resolve("RELEASE"));
        Files.write(
                Files.createDirectories(home.resolve("conf")).resolve("log4j2.properties"),
                List.of(
                        "rootLogger=warn, console",
                        "appender.console.type=Console",
                        "appender.console.name=console",
                        "appender.console.target=SYSTEM_ERR"));
        jvms.environment.put("SPARK_HOME", home.toString());
        jvms.environment.put("SPARK_SCALA_VERSION", "2.13");
        jvms.environment.put("SPARK_LOCAL_IP", Jvms.HOST);
        jvms.environment.put("JAVA_HOME", home.toString());
        // A worker stops copying an executor's output before it ends the executor, which would lose the summary.
        Path java = Files.createDirectories(home.resolve("bin")).resolve("java");
        Files.writeString(
                java, "#!/bin/sh\nexec '%s/bin/java' \"$@\" 2>\"$SPARK_HOME/executor-$$.log\"\n".formatted(jvms.jdk));
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
    }

    /** Returns the standard error of each executor, and fails unless there are two. */
    private List<Path> executorLogs() throws IOException {
        try (Stream<Path> files = Files.list(home)) {
            List<Path> logs =
                    files.filter(file -> file.toString().endsWith(".log")).toList();
            if (logs.size() != EXECUTORS) {
                throw new IOException("Spark has started " + logs.size() + " executors");
            }
            return logs;
        }
    }
}
