package org.jdapl.internal.scif.shm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.FileDescriptor;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class RingTest {
    private static final Ring.Shape SHAPE = new Ring.Shape(64, 4 * Ring.MAX_CHUNK);

    private Mapping memory;
    private RingWriter writer;
    private RingReader reader;

    @BeforeMethod
    public void createRing() {
        memory = Mapping.anonymous(SHAPE.bytes());
        writer = new RingWriter(memory.address(), SHAPE);
        reader = new RingReader(memory.address(), SHAPE);
    }

    @AfterMethod
    public void freeRing() {
        memory.unmap();
    }

    @Test
    public void chunksOfAnySizeArriveWholeAndStayInsideTheRing() {
        Random random = new Random(7);
        Queue<byte[]> inFlight = new ArrayDeque<>();
        for (int step = 0; step < 20_000; step++) {
            int length = random.nextInt(1 + (Ring.MAX_CHUNK >> random.nextInt(12)));
            if (random.nextInt(5) < 3 && writer.hasRoom(length)) {
                byte[] data = new byte[length];
                random.nextBytes(data);
                long chunk = writer.chunk(length);
                assertTrue(chunk > memory.address() && chunk + length <= memory.address() + SHAPE.bytes());
                RawMemory.copy(data, 0, chunk, length);
                writer.publish(Ring.SEND, length, length, 0, 0);
                inFlight.add(data);
            } else if (inFlight.isEmpty()) {
                assertEquals(reader.peek(), 0);
                assertTrue(writer.hasRoom(Ring.MAX_CHUNK), "an empty ring has room");
            } else {
                byte[] data = new byte[Ring.chunkLength(reader.peek())];
                RawMemory.copy(reader.chunk(data.length), data, 0, data.length);
                reader.release(data.length);
                assertEquals(data, inFlight.remove());
            }
        }
    }

    @Test
    public void counterPastWhatWasWrittenMakesNoRoom() {
        while (writer.hasSlot()) {
            writer.publishShort(Ring.SHORT_SEND, 0);
        }
        assertTrue(writer.position() <= reader.maxInFlight());
        for (long nonsense : new long[] {writer.position() + 1, Long.MAX_VALUE, -1}) {
            RawMemory.putLong(memory.address(), nonsense);
            assertFalse(writer.hasRoom(0));
        }
    }

    @Test
    public void bytesOfAnOldMessageAreNeverTakenForAHeader() {
        Random random = new Random(11);
        Queue<byte[]> inFlight = new ArrayDeque<>();
        for (int step = 0; step < 200_000; step++) {
            if (random.nextBoolean() && writer.hasSlot()) {
                // Each word looks like the header of a slot that may lie there one lap later.
                ByteBuffer data =
                        ByteBuffer.allocate(random.nextInt(Ring.MAX_SHORT + 1)).order(ByteOrder.nativeOrder());
                while (data.remaining() >= Long.BYTES) {
                    data.putLong(writer.position() + 80 + random.nextInt(64));
                }
                RawMemory.copy(data.array(), 0, writer.shortBytes(), data.capacity());
                writer.publishShort(Ring.SHORT_SEND, data.capacity());
                inFlight.add(data.array());
            } else if (inFlight.isEmpty()) {
                assertEquals(reader.peek(), 0);
            } else {
                byte[] data = new byte[Ring.chunkLength(reader.peek())];
                RawMemory.copy(reader.shortBytes(), data, 0, data.length);
                reader.passMessage(reader.peek());
                reader.acknowledge();
                assertEquals(data, inFlight.remove());
            }
        }
    }

    @Test
    public void bulkPagesGoBackOnlyOnceTheyAreReadAndHaveBeenIdle() {
        try (FileDescriptor file = Memfd.createWritable("ring", SHAPE.bytes())) {
            memory.unmap();
            memory = Memfd.map(file, SHAPE.bytes(), true);
        }
        writer = new RingWriter(memory.address(), SHAPE);
        reader = new RingReader(memory.address(), SHAPE);
        long middle = writer.chunk(Ring.MAX_CHUNK) + Ring.MAX_CHUNK / 2;
        RawMemory.putLong(middle, 7);
        writer.publish(Ring.SEND, Ring.MAX_CHUNK, Ring.MAX_CHUNK, 0, 0);
        assertTrue(writer.trim(), "the ring has not been idle");
        assertTrue(writer.trim(), "the chunk has not been read");
        assertEquals(RawMemory.getLong(middle), 7);
        reader.release(Ring.MAX_CHUNK);
        assertFalse(writer.trim());
        assertEquals(RawMemory.getLong(middle), 0);
    }
}
