package org.jdapl.frameworks.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Scanner;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.LongAccumulator;
import scala.Tuple2;

/**
 * A driver, which takes Spark's settings from system properties. For each number on its standard input it shuffles so
 * many MiB, checks them, and prints "done" and the bytes that went from one executor to another.
 */
public final class Shuffle {
    private static final int PARTITIONS = 8;
    private static final int RECORD_SIZE = 8 << 10;

    private Shuffle() {}

    public static void main(String[] arguments) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("shuffle"))) {
            System.out.println("ready");
            Scanner commands = new Scanner(System.in, UTF_8);
            while (commands.hasNext()) {
                System.out.println("done " + shuffle(spark, commands.nextLong() << 20));
            }
        }
    }

    private static long shuffle(JavaSparkContext spark, long bytes) {
        int recordsEach = Math.toIntExact(bytes / RECORD_SIZE / PARTITIONS);
        LongAccumulator written = spark.sc().longAccumulator();
        LongAccumulator read = spark.sc().longAccumulator();
        LongAccumulator crossed = spark.sc().longAccumulator();
        List<Integer> seeds = IntStream.range(0, PARTITIONS).boxed().toList();
        JavaPairRDD<Integer, byte[]> shuffled = spark.parallelize(seeds, PARTITIONS)
                .flatMapToPair(seed -> {
                    SplittableRandom random = new SplittableRandom(seed);
                    return IntStream.range(0, recordsEach)
                            .mapToObj(key -> {
                                byte[] value = new byte[RECORD_SIZE];
                                random.nextBytes(value);
                                value[0] = executor();
                                written.add(checksum(value));
                                return new Tuple2<>(key, value);
                            })
                            .iterator();
                })
                .partitionBy(new HashPartitioner(PARTITIONS));
        shuffled.values().foreach(value -> {
            read.add(checksum(value));
            if (value[0] != executor()) {
                crossed.add(value.length);
            }
        });
        if (read.count() != (long) recordsEach * PARTITIONS || read.sum() != written.sum()) {
            throw new AssertionError(
                    "the " + read.count() + " records read differ from the " + written.count() + " written");
        }
        // Otherwise the files would stay until the driver collects garbage.
        shuffled.rdd().cleanShuffleDependencies(true);
        return crossed.sum();
    }

    private static byte executor() {
        return Byte.parseByte(SparkEnv.get().executorId());
    }

    private static long checksum(byte[] value) {
        Checksum sum = new CRC32C();
        sum.update(value);
        return sum.getValue();
    }
}
