package org.jdapl.internal.channel.ring;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A writer and a reader on one thread, against a queue. */
public final class RecordRingTest implements MappedWriter.Listener, StagedWriter.Listener {
    private static final int RING = 4096;

    /** A write that the device has yet to carry out. */
    private record Write(int offset, int length) {}

    private final Queue<Write> writes = new ArrayDeque<>();

    @DataProvider
    public Object[][] shapes() {
        return new Object[][] {{true, RING}, {true, 4 * RING}, {false, RING}, {false, 4 * RING}};
    }

    /** Every word of a payload is the header that the next lap would have in its place, if it were a record. */
    @Test(dataProvider = "shapes")
    public void onlyWhatWasWrittenIsReadWhateverThePayloadsHold(boolean mapped, int capacity) {
        SplittableRandom random = new SplittableRandom(capacity);
        RingRegion writers = region(RING);
        RingRegion readers = region(capacity);
        ByteBuffer staging = ByteBuffer.allocateDirect(RING);
        RecordReader reader = new RecordReader(readers);
        StagedWriter staged = new StagedWriter(staging, capacity, writers, RING, this);
        RecordWriter writer = mapped ? new MappedWriter(writers, readers, RING, RING, null, this) : staged;
        if (mapped) {
            reader.startMapped(RING, writers, writers::setCredit);
        } else {
            reader.startStaged(RING, position -> staged.creditArrived((int) (position / 8)));
        }
        writes.clear();
        Queue<ByteBuffer> model = new ArrayDeque<>();
        for (int step = 0; step < 200_000; step++) {
            int choice = random.nextInt(7);
            if (choice < 3) {
                boolean promised = writer.isWritable();
                ByteBuffer message = lookAlikes(writer, random.nextInt(((RING / 4) >> random.nextInt(8)) + 1));
                boolean written = choice == 0 ? claim(writer, message, model, random) : write(writer, message, model);
                assertTrue(written || !promised, "a writable writer has refused " + message);
            } else if (choice == 3 && !writes.isEmpty()) {
                Write write = writes.remove();
                readers.ring().put(write.offset(), staging, write.offset(), write.length());
                reader.bytesArrived(write.length());
                staged.writeCompleted();
            } else {
                ByteBuffer got = read(reader);
                if (got != null || writes.isEmpty()) {
                    assertEquals(got, model.poll(), "at step " + step);
                }
                assertTrue(writer.unconfirmed() >= model.size());
                assertTrue(got != null || !writes.isEmpty() || writer.isWritable(), "both sides wait for each other");
            }
        }
        assertTrue(writer.position > 500L * capacity, "the writer has come only to " + writer.position);
    }

    @Override
    public boolean postWrite(int offset, int length, int immediateData) {
        assertTrue(writes.size() < StagedWriter.MAX_WRITES);
        return writes.add(new Write(offset, length));
    }

    @Override
    public void violated(String reason) {
        assertNull(reason);
    }

    @Override
    public void writable() {}

    @Override
    public void ringDoorbells(int kinds) {}

    @Override
    public void requestTrim() {}

    @Override
    public void pollEvents() {}

    private static boolean write(RecordWriter writer, ByteBuffer message, Queue<ByteBuffer> model) {
        return writer.tryWrite(message, 0, message.remaining()) && model.add(message);
    }

    private static boolean claim(
            RecordWriter writer, ByteBuffer message, Queue<ByteBuffer> model, SplittableRandom random) {
        Object claim = new Object();
        int index = writer.tryClaim(claim, message.remaining());
        if (index < 0) {
            return false;
        }
        if (random.nextBoolean()) {
            // What a claim leaves behind lies ahead of the reader in this very lap.
            ByteBuffer view = writer.view().duplicate().order(ByteOrder.LITTLE_ENDIAN);
            for (int at = index; at + Long.BYTES <= index + message.remaining(); at += Long.BYTES) {
                view.putLong(at, Records.header(writer.lapStart(writer.position) + at, Records.WHOLE, 0));
            }
            writer.abandon(claim);
            return true;
        }
        writer.view().put(index, message, 0, message.remaining());
        return writer.commit(claim) && model.add(message);
    }

    private static ByteBuffer read(RecordReader reader) {
        assertTrue(reader.tryEnter());
        try {
            if (Records.type(reader.peek()) == Records.WRAP) {
                reader.wrap();
            }
            long header = reader.peek();
            if (header == 0) {
                assertTrue(reader.peekPlain(RING / 4) < 0);
                return null;
            }
            int length = Records.length(header);
            int plain = reader.peekPlain(RING / 4);
            assertTrue(plain == length || plain == RecordReader.NOT_PLAIN);
            assertTrue(Records.isWholeWithin(header, RING / 4) && reader.holds(length));
            ByteBuffer message = ByteBuffer.allocate(length);
            reader.copy(length, 0, message, 0, length);
            reader.takeMessage(length);
            reader.releaseIfDue();
            return message;
        } finally {
            reader.leave();
        }
    }

    private static ByteBuffer lookAlikes(RecordWriter writer, int length) {
        ByteBuffer message = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        long place = Records.payload(writer.position, length) + writer.capacity;
        for (int at = 0; at + Long.BYTES <= length; at += Long.BYTES) {
            message.putLong(at, Records.header(place + at, Records.WHOLE, 0));
        }
        return message;
    }

    private static RingRegion region(int capacity) {
        int length = RingRegion.RING + capacity;
        return new RingRegion(ByteBuffer.allocateDirect(length + Records.LINE)
                .alignedSlice(Records.LINE)
                .slice(0, length));
    }
}
