package org.jdapl.frameworks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.Scanner;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;

/** The main loop of the producer and of the consumer. */
final class Batches {
    /** The broker makes it on first use. There is one, so that the records have an order. */
    static final TopicPartition PARTITION = new TopicPartition("records", 0);

    private Batches() {}

    /** Prints "ready". Then, for each number on the standard input, handles so many records and prints "done" and their checksum. */
    static void serve(ObjIntConsumer<Checksum> batch, Supplier<Map<MetricName, ? extends Metric>> metrics) {
        System.out.println("ready");
        Scanner commands = new Scanner(System.in, UTF_8);
        while (commands.hasNext()) {
            Checksum sum = new CRC32C();
            long before = connectionsMade(metrics.get());
            batch.accept(sum, commands.nextInt());
            // Kafka's clients connect again and repeat their requests, which would hide a broken connection.
            if (connectionsMade(metrics.get()) != before) {
                throw new AssertionError("the client has lost a connection");
            }
            System.out.println("done " + sum.getValue());
        }
    }

    private static long connectionsMade(Map<MetricName, ? extends Metric> metrics) {
        return metrics.values().stream()
                .filter(metric -> metric.metricName().name().equals("connection-creation-total"))
                .map(metric -> ((Number) metric.metricValue()).longValue())
                .findAny()
                .orElseThrow();
    }
}
