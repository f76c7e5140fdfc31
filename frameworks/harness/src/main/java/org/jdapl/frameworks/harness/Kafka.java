package org.jdapl.frameworks.harness;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.List;

/** A Kafka broker, a producer and a consumer, each in a JVM of its own. */
final class Kafka implements Workload {
    static final int RECORD_SIZE = 1000;
    private static final int BATCH = 100_000;
    private static final int CHECKED_BATCHES = 5;
    private static final String PACKAGE = "org.jdapl.frameworks.kafka.";
    private static final String SETTINGS = "broker.properties";
    private static final String CLUSTER_ID = "amRhcGwtcHJvZ3JhbXMtMQ";
    private static final String LOG_LEVEL = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn";

    private final Child broker;
    private final Child producer;
    private final Child consumer;
    private String checksum = "";
    private long payload;

    Kafka(Jvms jvms) throws IOException, InterruptedException {
        String address = configure(jvms);
        jvms.prepare(
                "formatter",
                "java",
                LOG_LEVEL,
                "-cp",
                String.join(File.pathSeparator, Jvms.classPath("kafka")),
                "kafka.tools.StorageTool",
                "format",
                "--standalone",
                "--cluster-id",
                CLUSTER_ID,
                "--config",
                SETTINGS);
        broker = jvms.start("broker", "kafka", List.of(LOG_LEVEL), "kafka.Kafka", SETTINGS);
        producer = jvms.start(
                "producer", "kafka", List.of(LOG_LEVEL), PACKAGE + "RecordProducer", address, "" + RECORD_SIZE);
        producer.await("ready");
        consumer = jvms.start("consumer", "kafka", List.of(LOG_LEVEL), PACKAGE + "RecordConsumer", address);
        consumer.await("ready");
    }

    /** Returns the bytes of payload. */
    static long check(Jvms jvms) throws IOException, InterruptedException {
        Kafka kafka = new Kafka(jvms);
        for (int i = 0; i < CHECKED_BATCHES; i++) {
            kafka.produce();
            kafka.consume();
        }
        return kafka.stop();
    }

    /** Appends a batch, and returns the number of its records. */
    long produce() throws IOException {
        checksum = producer.ask("" + BATCH);
        payload += (long) BATCH * RECORD_SIZE;
        return BATCH;
    }

    /** Reads and checks the newest batch, after producing one if there is none, and returns the number of its records. */
    long consume() throws IOException {
        if (checksum.isEmpty()) {
            produce();
        }
        if (!consumer.ask("" + BATCH).equals(checksum)) {
            throw new IOException("the consumer's checksum differs from the producer's");
        }
        payload += (long) BATCH * RECORD_SIZE;
        return BATCH;
    }

    @Override
    public long stop() throws IOException, InterruptedException {
        producer.finish();
        consumer.finish();
        broker.terminate();
        return payload;
    }

    /** Writes the broker's settings, and returns its address. It keeps little more than the newest batch. */
    private static String configure(Jvms jvms) throws IOException {
        InetAddress host = InetAddress.getAllByName(Jvms.HOST)[0];
        try (ServerSocket forClients = new ServerSocket(0, 1, host);
                ServerSocket forController = new ServerSocket(0, 1, host)) {
            String address = Jvms.HOST + ":" + forClients.getLocalPort();
            String controller = Jvms.HOST + ":" + forController.getLocalPort();
            Files.write(
                    jvms.directory.resolve(SETTINGS),
                    List.of(
                            "process.roles=broker,controller",
                            "node.id=1",
                            "listeners=PLAINTEXT://" + address + ",CONTROLLER://" + controller,
                            "controller.listener.names=CONTROLLER",
                            "controller.quorum.bootstrap.servers=" + controller,
                            "log.dirs=" + jvms.directory.resolve("records"),
                            "log.segment.bytes=" + BATCH * RECORD_SIZE,
                            "log.retention.bytes=" + 2 * BATCH * RECORD_SIZE,
                            "log.retention.check.interval.ms=500",
                            "log.initial.task.delay.ms=0",
                            "log.segment.delete.delay.ms=0"));
            return address;
        }
    }
}
