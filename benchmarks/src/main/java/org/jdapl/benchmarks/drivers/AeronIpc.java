package org.jdapl.benchmarks.drivers;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import java.io.IOException;
import org.agrona.BufferUtil;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/** Aeron over shared memory, for messages of one fragment. The fifth argument is its directory, and the server hosts its driver. */
public final class AeronIpc extends PingPongTransport {
    /** With shorter terms, the sender waits for the sleeping driver to move its limit. */
    private static final String CHANNEL = "aeron:ipc?term-length=16m";

    private static final int TO_SERVER = 1;
    private static final int TO_CLIENT = 2;

    private final UnsafeBuffer own = new UnsafeBuffer(BufferUtil.allocateDirectAligned(4096, 4096));
    private final BufferClaim claim = new BufferClaim();
    private final FragmentHandler copier = (buffer, offset, length, header) -> own.putBytes(0, buffer, offset, length);
    private final ExclusivePublication out;
    private final Image in;

    private AeronIpc(Aeron aeron, boolean client) throws InterruptedException {
        out = aeron.addExclusivePublication(CHANNEL, client ? TO_SERVER : TO_CLIENT);
        Subscription subscription = aeron.addSubscription(CHANNEL, client ? TO_CLIENT : TO_SERVER);
        while (!out.isConnected() || subscription.hasNoImages()) {
            Thread.sleep(10);
        }
        in = subscription.imageAtIndex(0);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        boolean client = isClient(arguments);
        String directory = arguments[4];
        try (MediaDriver driver = client ? null : launchDriver(directory);
                Aeron aeron = Aeron.connect(
                        new Aeron.Context().aeronDirectoryName(directory).preTouchMappedMemory(true))) {
            AeronIpc transport = new AeronIpc(aeron, client);
            transport.run(arguments);
            while (driver != null && !transport.in.isEndOfStream()) {
                Thread.sleep(10);
            }
        }
    }

    /** One thread that mostly sleeps, which leaves both CPUs to the two sides. */
    private static MediaDriver launchDriver(String directory) {
        return MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(directory)
                .dirDeleteOnShutdown(true)
                .termBufferSparseFile(false)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingMillisIdleStrategy(1)));
    }

    @Override
    void send(int size) {
        while (out.tryClaim(size, claim) < 0) {
            Thread.onSpinWait();
        }
        claim.putBytes(own, 0, size).commit();
    }

    @Override
    int receive(int size, int wanted) {
        int count;
        do {
            count = in.poll(copier, wanted);
        } while (count == 0);
        return count;
    }
}
