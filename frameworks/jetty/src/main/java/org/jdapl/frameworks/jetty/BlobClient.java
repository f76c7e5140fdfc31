package org.jdapl.frameworks.jetty;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * {@code BlobClient URI BLOBS} has several threads each put so many blobs of up to 4 MiB, get them back and compare them.
 * It then prints "done" and the bytes of all bodies.
 *
 * <p>The first half of the blobs are short, so that the bulk does not race with the start of the JVM.
 */
public final class BlobClient {
    private static final int THREADS = 3;
    private static final int SHORT_LOG2 = 10;
    private static final int BULK_LOG2 = 22;
    private static final int OK = 200;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private BlobClient() {}

    public static void main(String[] arguments) throws InterruptedException, ExecutionException {
        BlobClient client = new BlobClient();
        List<Callable<Long>> tasks = IntStream.range(0, THREADS)
                .<Callable<Long>>mapToObj(seed ->
                        () -> client.run(URI.create(arguments[0] + "/" + seed), Integer.parseInt(arguments[1]), seed))
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        List<Future<Long>> results = threads.invokeAll(tasks);
        threads.shutdown();
        long bytes = 0;
        for (Future<Long> result : results) {
            bytes += result.get();
        }
        System.out.println("done " + bytes);
    }

    private long run(URI uri, int blobs, int seed) throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(seed);
        long bytes = 0;
        for (int i = 0; i < blobs; i++) {
            int largestLog2 = i < blobs / 2 ? SHORT_LOG2 : BULK_LOG2;
            // Every order of size is as likely as any other.
            byte[] blob = new byte[random.nextInt(1 + (1 << random.nextInt(largestLog2 + 1)))];
            random.nextBytes(blob);
            send(HttpRequest.newBuilder(uri).PUT(BodyPublishers.ofByteArray(blob)));
            if (!Arrays.equals(blob, send(HttpRequest.newBuilder(uri).GET()))) {
                throw new AssertionError("blob " + i + " of " + uri + " came back changed");
            }
            bytes += 2L * blob.length;
        }
        return bytes;
    }

    private byte[] send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<byte[]> response = http.send(request.build(), BodyHandlers.ofByteArray());
        if (response.statusCode() != OK) {
            throw new AssertionError("the server answered " + response);
        }
        return response.body();
    }
}
