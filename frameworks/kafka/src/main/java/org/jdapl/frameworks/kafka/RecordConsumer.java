package org.jdapl.frameworks.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.Checksum;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** {@code RecordConsumer HOST:PORT} reads {@link Batches}, each of which ends with the newest record. */
public final class RecordConsumer {
    private RecordConsumer() {}

    public static void main(String[] arguments) {
        // A batch leaves a fetch beyond the newest record. If the broker held that, the next batch would wait for it.
        Map<String, Object> settings = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0], ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0);
        try (Consumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(Batches.PARTITION));
            // Connects to the partition's leader.
            seekBack(consumer, 0);
            Batches.serve((sum, count) -> consume(consumer, sum, count), consumer::metrics);
        }
    }

    private static void consume(Consumer<byte[], byte[]> consumer, Checksum sum, int count) {
        seekBack(consumer, count);
        int taken = 0;
        while (taken < count) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMinutes(1))) {
                sum.update(record.value());
                taken++;
            }
        }
    }

    private static void seekBack(Consumer<byte[], byte[]> consumer, int count) {
        consumer.seekToEnd(List.of(Batches.PARTITION));
        consumer.seek(Batches.PARTITION, consumer.position(Batches.PARTITION) - count);
    }
}
