package org.jdapl.frameworks.kafka;

import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.zip.Checksum;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** {@code RecordProducer HOST:PORT SIZE} appends {@link Batches} of random records, with Kafka's default settings. */
public final class RecordProducer {
    private final SplittableRandom random = new SplittableRandom(1);

    /** Records are cut from this, since making random bytes would take longer than sending them. */
    private final byte[] pool = new byte[1 << 20];

    private final Producer<byte[], byte[]> producer;
    private final int size;
    private volatile @Nullable Exception failure;

    private RecordProducer(Producer<byte[], byte[]> producer, int size) {
        this.producer = producer;
        this.size = size;
        random.nextBytes(pool);
    }

    public static void main(String[] arguments) throws InterruptedException, ExecutionException {
        try (Producer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0]),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            RecordProducer records = new RecordProducer(producer, Integer.parseInt(arguments[1]));
            // Waits until the broker is up, and has made the topic.
            records.send(new byte[0]).get();
            Batches.serve(records::produce, producer::metrics);
        }
    }

    // The callback reports failures.
    @SuppressWarnings("FutureReturnValueIgnored")
    private void produce(Checksum sum, int count) {
        for (int i = 0; i < count; i++) {
            int start = random.nextInt(pool.length - size);
            byte[] value = Arrays.copyOfRange(pool, start, start + size);
            sum.update(value);
            send(value);
        }
        producer.flush();
        if (failure != null) {
            throw new AssertionError("a record was not stored", failure);
        }
    }

    private Future<RecordMetadata> send(byte[] value) {
        return producer.send(new ProducerRecord<>(Batches.PARTITION.topic(), value), (metadata, cause) -> {
            if (cause != null) {
                failure = cause;
            }
        });
    }
}
