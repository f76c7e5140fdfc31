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
    private static final int MIN_TERM_BYTES = 16 << 20;

    /** Aeron's longest message is this part of a term. */
    private static final int MESSAGES_PER_TERM = 8;

    private static final int BATCH = 256;

    private final UnsafeBuffer in;
    private final UnsafeBuffer out;
    private final boolean leader;
    private final ExclusivePublication publication;
    private final Image image;
    private long received;
    private long taken;
    private int assembled;

    /** Makes a pair of streams whose leader can send messages of the given size. */
    AeronLink(Aeron aeron, boolean leader, int maxBytes) throws InterruptedException {
        this.leader = leader;
        in = new UnsafeBuffer(BufferUtil.allocateDirectAligned(maxBytes, 4096));
        out = new UnsafeBuffer(BufferUtil.allocateDirectAligned(maxBytes, 4096));
        int term = leader ? Math.max(MIN_TERM_BYTES, MESSAGES_PER_TERM * maxBytes) : MIN_TERM_BYTES;
        int toFollower = maxBytes;
        int toLeader = maxBytes + 1;
        publication = aeron.addExclusivePublication(
                "aeron:ipc?mtu=65504|term-length=" + term, leader ? toFollower : toLeader);
        Subscription subscription = aeron.addSubscription("aeron:ipc", leader ? toLeader : toFollower);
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
        int window = publication.termBufferLength() / 2;
        while (publication.availableWindow() < window - window / 8) {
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
