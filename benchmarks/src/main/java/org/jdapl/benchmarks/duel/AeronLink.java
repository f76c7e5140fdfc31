package org.jdapl.benchmarks.duel;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.logbuffer.Header;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/** Aeron over shared memory. */
final class AeronLink implements Link, FragmentHandler {
    /** With shorter terms, the sender waits for the sleeping driver to move its limit. */
    private static final String CHANNEL = "aeron:ipc?mtu=65504|term-length=16m";

    /** Half of a term. */
    private static final int WINDOW_BYTES = 8 << 20;

    private static final int BATCH = 256;
    private static final int TO_FOLLOWER = 1;
    private static final int TO_LEADER = 2;

    private final UnsafeBuffer in = new UnsafeBuffer(BufferUtil.allocateDirectAligned(MAX_BYTES, 4096));
    private final UnsafeBuffer out = new UnsafeBuffer(BufferUtil.allocateDirectAligned(MAX_BYTES, 4096));
    private final boolean leader;
    private final ExclusivePublication publication;
    private final Image image;
    private long received;
    private long taken;
    private int assembled;

    AeronLink(Aeron aeron, boolean leader) throws InterruptedException {
        this.leader = leader;
        publication = aeron.addExclusivePublication(CHANNEL, leader ? TO_FOLLOWER : TO_LEADER);
        Subscription subscription = aeron.addSubscription(CHANNEL, leader ? TO_LEADER : TO_FOLLOWER);
        while (!publication.isConnected() || subscription.hasNoImages()) {
            Thread.sleep(5);
        }
        image = subscription.imageAtIndex(0);
    }

    /** Starts a driver of one thread that mostly sleeps, which leaves both CPUs to the two sides. */
    static MediaDriver launchDriver(Path directory) {
        return MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(directory.toString())
                .termBufferSparseFile(false)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingMillisIdleStrategy(1)));
    }

    static Aeron connect(Path directory) {
        return Aeron.connect(
                new Aeron.Context().aeronDirectoryName(directory.toString()).preTouchMappedMemory(true));
    }

    @Override
    public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
        in.putBytes(assembled, buffer, offset, length);
        assembled += length;
        if ((header.flags() & FrameDescriptor.END_FRAG_FLAG) != 0) {
            received++;
            assembled = 0;
        }
    }

    @Override
    public void roundTrips(int size, int count) {
        for (int i = 0; i < count; i++) {
            if (leader) {
                send(size);
                receive(1);
            } else {
                receive(1);
                send(size);
            }
        }
    }

    @Override
    public void stream(int size, int count) {
        if (leader) {
            for (int i = 0; i < count; i++) {
                send(size);
            }
            receive(1);
        } else {
            receive(count);
            send(Long.BYTES);
        }
    }

    /** The driver zeroes what has been read, and only then moves the limit. It does so in steps of an eighth of the window. */
    @Override
    public void awaitIdle() {
        while (publication.availableWindow() < WINDOW_BYTES - WINDOW_BYTES / 8) {
            LockSupport.parkNanos(50_000);
        }
    }

    private void send(int size) {
        while (publication.offer(out, 0, size) < 0) {
            Thread.onSpinWait();
        }
    }

    private void receive(int count) {
        for (taken += count; received < taken; ) {
            image.poll(this, BATCH);
        }
    }
}
