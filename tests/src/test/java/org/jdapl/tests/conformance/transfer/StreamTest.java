package org.jdapl.tests.conformance.transfer;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/**
 * Long seeded streams, in which plain posts mix with all others, and events are taken late and in every way. One thread
 * drives both ends, so that the locks become biased to it.
 */
public final class StreamTest extends OneProcessCase {
    private static final int DEPTH = 32;
    private static final int SLOT = 2048;
    private static final int MESSAGES = 8000;

    private final Queue<Long> signalled = new ArrayDeque<>();
    private final Queue<Integer> lengths = new ArrayDeque<>();
    private Random random;
    private LocalMemoryRegion source;
    private LocalMemoryRegion target;
    private long sent;
    private long bytes;
    private long received;
    private long receivesPosted;

    @Factory(dataProvider = "devices")
    public StreamTest(String entry) {
        super(entry);
    }

    /** What a handler throws. */
    private static final class Escape extends RuntimeException {}

    @Test
    public void everyMessageAndEventComesOnceAndInOrder() {
        random = new Random(16);
        local.useDepth(DEPTH);
        remote.useDepth(DEPTH);
        source = local.useMemory(local.own(local.zone().allocate(4 * DEPTH * SLOT)));
        target = remote.useMemory(remote.own(remote.zone().allocate(2 * DEPTH * SLOT, Privilege.LOCAL_WRITE)));
        while (receivesPosted < DEPTH) {
            postReceive();
        }
        local.connect(remote);
        long deadline = System.nanoTime() + 5 * TIMEOUT.toNanos();
        while (received < MESSAGES || !signalled.isEmpty()) {
            assertTrue(System.nanoTime() - deadline < 0, received + " messages have arrived");
            for (int burst = random.nextInt(2 * DEPTH);
                    burst > 0 && sent < Math.min(MESSAGES, receivesPosted);
                    burst--) {
                trySend();
            }
            take(remote.events(), this::onReceive);
            if (random.nextInt(4) == 0) {
                take(local.events(), this::onSend);
            }
        }
        assertEquals(local.endpoint().counters().get(Counter.SENDS), MESSAGES);
        assertEquals(local.endpoint().counters().get(Counter.SEND_BYTES), bytes);
        assertEquals(remote.endpoint().counters().get(Counter.RECEIVES), MESSAGES);
        assertEquals(remote.endpoint().counters().get(Counter.RECEIVE_BYTES), bytes);
    }

    private void trySend() {
        int length = random.nextInt(1 + (SLOT >> (2 * random.nextInt(4))));
        long offset = sent % (4 * DEPTH) * SLOT;
        source.fill(offset, length, (byte) sent);
        boolean suppressed = sent < MESSAGES - 1 && random.nextInt(8) < sent / 256 % 9;
        CompletionFlags flags = suppressed ? CompletionFlags.SUPPRESS : CompletionFlags.DEFAULT;
        boolean posted = random.nextInt(16) == 0
                ? local.endpoint().tryPostSend(new SegmentList().add(source, offset, length), sent, flags)
                : local.endpoint().tryPostSend(source, offset, length, sent, flags);
        if (posted) {
            if (!suppressed) {
                signalled.add(sent);
            }
            lengths.add(length);
            bytes += length;
            sent++;
        }
    }

    private void postReceive() {
        long offset = receivesPosted % (2 * DEPTH) * SLOT;
        if (random.nextInt(16) == 0) {
            remote.endpoint().postReceive(new SegmentList().add(target, offset, SLOT), receivesPosted++);
        } else {
            remote.endpoint().postReceive(target, offset, SLOT, receivesPosted++);
        }
    }

    private void take(EventDispatcher events, EventHandler handler) {
        try {
            if (random.nextInt(8) == 0) {
                events.poll().ifPresent(handler::onEvent);
            } else {
                events.poll(handler, 1 + random.nextInt(DEPTH));
            }
        } catch (Escape expected) {
            // The later events must still be queued.
        }
    }

    private void onSend(Event event) {
        assertEquals(event.status(), CompletionStatus.SUCCESS);
        assertEquals(event.operation(), Operation.SEND);
        assertEquals(event.cookie(), (long) signalled.remove());
    }

    private void onReceive(Event event) {
        long number = received++;
        int length = lengths.remove();
        assertEquals(event.status(), CompletionStatus.SUCCESS);
        assertEquals(event.operation(), Operation.RECEIVE);
        for (int at = 0; at < length; at += Math.max(1, Math.min(61, length - 1 - at))) {
            assertEquals(target.getByte(number % (2 * DEPTH) * SLOT + at), (byte) number);
        }
        postReceive();
        if (random.nextInt(50) == 0) {
            take(remote.events(), this::onReceive);
        }
        // Neither the post nor a poll inside the handler may change the handler's event.
        assertEquals(event.cookie(), number);
        assertEquals(event.length(), length);
        if (random.nextInt(50) == 0) {
            throw new Escape();
        }
    }
}
