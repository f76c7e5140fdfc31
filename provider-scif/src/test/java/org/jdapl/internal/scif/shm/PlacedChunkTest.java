package org.jdapl.internal.scif.shm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.jdapl.internal.common.buffer.BulkWindow;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.FileDescriptor;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Chunks whose slots say where they lie. The two ends map the extension at different addresses. */
public final class PlacedChunkTest {
    private static final Ring.Shape SHAPE = new Ring.Shape(256, 8 * Ring.MAX_CHUNK);
    private Mapping memory;
    private BulkExtension written;
    private BulkExtension read;
    private RingWriter writer;
    private RingReader reader;

    @BeforeMethod
    public void createRing() {
        memory = Mapping.anonymous(SHAPE.bytes());
        writer = new RingWriter(memory.address(), SHAPE);
        reader = new RingReader(memory.address(), SHAPE);
        try (FileDescriptor file = BulkExtension.createFile()) {
            written = new BulkExtension(file, true);
            read = new BulkExtension(file, false);
        }
        writer.startPlacing();
    }

    @AfterMethod
    public void freeRing() {
        memory.unmap();
        written.unmap();
        read.unmap();
    }

    @Test
    @SuppressWarnings("EnumOrdinal")
    public void noChunkIsOverwrittenWhileTheWindowChanges() {
        reader.setExtension(read);
        Random random = new Random(5);
        Queue<Integer> inFlight = new ArrayDeque<>();
        long[] leftAt = new long[BulkWindow.values().length];
        int window = 0;
        for (int step = 0; step < 300_000; step++) {
            int length =
                    Ring.MAX_SHORT + 1 + random.nextInt((Ring.MAX_CHUNK - Ring.MAX_SHORT) >> (4 * random.nextInt(2)));
            int next = random.nextInt(leftAt.length);
            if (random.nextInt(3000) == 0 && next != window && writer.readConsumed() >= leftAt[next]) {
                leftAt[window] = writer.position();
                window = next;
                writer.useWindow(BulkWindow.values()[next], written);
            } else if (random.nextInt(10) < (step / 5000 % 2 == 0 ? 8 : 2) && writer.hasRoom(length)) {
                write(length, random.nextInt(8) > 0);
                inFlight.add(length);
            } else if (inFlight.isEmpty()) {
                assertEquals(reader.peek(), 0);
                assertTrue(writer.hasRoom(Ring.MAX_CHUNK), "an empty ring has room");
            } else {
                check(inFlight.remove());
            }
        }
    }

    @Test
    public void aPlaceOutsideTheBulkMemoryIsRefused() {
        int length = 1000;
        long firstOutside = (long) SHAPE.bulkBytes() + BulkExtension.BYTES - length + 1;
        writer.publishPlaced(writer.chunk(length), length);
        assertEquals(messageAt(SHAPE.bulkBytes()), 0, "there is no extension yet");
        reader.setExtension(read);
        for (long place :
                new long[] {-1, Long.MIN_VALUE, Long.MAX_VALUE, SHAPE.bulkBytes() - length + 1, firstOutside}) {
            assertEquals(messageAt(place), 0, "at " + place);
        }
        assertEquals(messageAt(firstOutside - 1), read.address() + BulkExtension.BYTES - length);
    }

    private long messageAt(long place) {
        RawMemory.putLong(reader.shortBytes(), place);
        return reader.message(reader.peek());
    }

    /** Stamps each cache line with the slot's number. */
    private void write(int length, boolean whole) {
        long chunk = writer.chunk(length);
        for (int at = 0; at + Integer.BYTES <= length; at += 64) {
            RawMemory.putInt(chunk + at, (int) writer.position());
        }
        if (whole) {
            writer.publishPlaced(chunk, length);
        } else {
            writer.publish(Ring.SEND, length, length, 0, 0);
        }
    }

    private void check(int length) {
        long header = reader.peek();
        assertEquals(Ring.chunkLength(header), length);
        boolean whole = Ring.kind(header) == Ring.PLACED_SEND;
        long chunk = whole ? reader.message(header) : reader.chunkOf(header);
        for (int at = 0; at + Integer.BYTES <= length; at += 64) {
            assertEquals(RawMemory.getInt(chunk + at), (int) reader.position());
        }
        if (whole) {
            reader.passMessage(header);
            reader.acknowledge();
        } else {
            reader.release(length);
        }
    }
}
