package org.jdapl.internal.channel.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.scif.shm.ScratchMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The ordering claims of a channel's mapped ring, on its real writer and reader. */
public final class RecordRingStress {
    /** Smaller than an application can ask for, so that a trial soon fills it. */
    private static final int RING = 1024;

    private static final int LONGEST = RING / 4;
    private static final long NOTHING = -1;

    private RecordRingStress() {}

    static final class Ends implements MappedWriter.Listener {
        private final ByteBuffer memory = ScratchMemory.nextBuffer();
        final RingRegion writers = new RingRegion(memory.slice(0, RingRegion.RING + RING));
        final RingRegion readers = new RingRegion(memory.slice(4096, RingRegion.RING + RING));
        final MappedWriter writer = new MappedWriter(writers, readers, RING, RING, null, this);
        final RecordReader reader = new RecordReader(readers);
        final WakeUpRequest recordRequest = writers.recordRequest();
        private final ByteBuffer outgoing = ByteBuffer.allocate(LONGEST).order(ByteOrder.LITTLE_ENDIAN);
        private final ByteBuffer view = reader.newView().order(ByteOrder.LITTLE_ENDIAN);
        boolean readerRung;
        boolean writerRung;

        Ends() {
            WakeUpRequest creditRequest = readers.creditRequest();
            reader.startMapped(RING, writers, position -> {
                writers.setCredit(position);
                writerRung |= creditRequest.take() != 0;
            });
        }

        /** Writes a message whose first and last words hold a value. */
        boolean write(int length, long value) {
            return writer.tryWrite(outgoing.putLong(0, value).putLong(length - Long.BYTES, value), 0, length);
        }

        /** Returns the value of the next message, {@link #NOTHING}, or 0 if the message is torn. */
        long read() {
            reader.tryEnter();
            try {
                long header = reader.peek();
                if (Records.type(header) == Records.WRAP) {
                    reader.wrap();
                    header = reader.peek();
                }
                if (header == 0) {
                    return NOTHING;
                }
                int length = Records.length(header);
                int index = reader.indexOfPayload(length);
                long first = view.getLong(index);
                long last = view.getLong(index + length - Long.BYTES);
                reader.skip(length);
                return first == last ? first : 0;
            } finally {
                reader.leave();
            }
        }

        /** Leaves three long messages unread, with the value 1. The next needs the place of the first. */
        Ends filled() {
            while (write(LONGEST, 1)) {
                // Until there is no room.
            }
            return this;
        }

        @Override
        public void ringDoorbells(int kinds) {
            readerRung |= kinds != 0;
        }

        @Override
        public void violated(String reason) {
            throw new AssertionError(reason);
        }

        @Override
        public void writable() {}

        @Override
        public void requestTrim() {}
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1, -1", "-1, 7", "7, -1", "7, 8"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A header was seen before its payload, or out of order.")
    public static class PayloadPrecedesItsHeader {
        private final Ends ends = new Ends();

        @Actor
        public void write() {
            ends.write(16, 7);
            ends.write(200, 8);
        }

        @Actor
        public void read(JJ_Result result) {
            result.r1 = ends.read();
            result.r2 = ends.read();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1, -1", "-1, 7", "7, -1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Old bytes behind a record were taken for the next header.")
    public static class NextHeaderIsClearedBeforeThisOneShows {
        private final Ends ends = new Ends();

        public NextHeaderIsClearedBeforeThisOneShows() {
            ends.readers.ring().order(ByteOrder.LITTLE_ENDIAN).putLong(64, Records.header(64, Records.WHOLE, 8));
        }

        @Actor
        public void write() {
            ends.write(56, 7);
        }

        @Actor
        public void read(JJ_Result result) {
            result.r1 = ends.read();
            result.r2 = ends.read();
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "1", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The writer overwrote a message that was still being read.")
    public static class ReadingPrecedesItsCredit {
        private final Ends ends = new Ends().filled();

        @Actor
        public void write() {
            ends.write(LONGEST, 2);
        }

        @Actor
        public void read(J_Result result) {
            result.r1 = ends.read() * ends.read();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1", "2"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "After a wrap the reader took a message of the last lap, or a torn one.")
    public static class WrapShowsNothingOld {
        private final Ends ends = new Ends().filled();

        public WrapShowsNothingOld() {
            while (ends.read() != NOTHING) {
                // Until the ring is empty.
            }
        }

        @Actor
        public void write() {
            ends.write(LONGEST, 2);
        }

        @Actor
        public void read(J_Result result) {
            result.r1 = ends.read();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The reader went to sleep on a message.")
    public static class RecordIsSeenOrRung {
        private final Ends ends = new Ends();

        @Actor
        public void write(ZZ_Result result) {
            ends.write(8, 7);
            result.r1 = ends.readerRung;
        }

        @Actor
        public void arm(ZZ_Result result) {
            ends.recordRequest.arm(WakeUpRequest.DOORBELL);
            result.r2 = ends.reader.hasRecord();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The reader neither saw the second message nor knew that it must look again.")
    public static class ElisionIsAnnouncedBeforeTheFirstUnfencedRecord {
        private final Ends ends = new Ends();

        public ElisionIsAnnouncedBeforeTheFirstUnfencedRecord() {
            for (int i = 1; i < WakeUpRequest.PUBLISHES_BEFORE_ELISION; i++) {
                ends.write(8, 1);
                ends.read();
            }
        }

        @Actor
        public void write(ZZ_Result result) {
            ends.write(8, 7);
            ends.write(8, 8);
            result.r1 = ends.readerRung;
        }

        @Actor
        public void arm(ZZ_Result result) {
            result.r2 = ends.recordRequest.arm(WakeUpRequest.DOORBELL) || (ends.read() == 7 && ends.read() == 8);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, false", "false, true", "true, true"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The writer went to sleep on credit.")
    public static class CreditIsSeenOrRung {
        private final Ends ends = new Ends().filled();

        public CreditIsSeenOrRung() {
            // This frees too little for the longest record.
            ends.read();
        }

        @Actor
        public void read(ZZ_Result result) {
            ends.read();
            result.r1 = ends.writerRung;
        }

        @Actor
        public void arm(ZZ_Result result) {
            ends.writer.creditRequest().arm(WakeUpRequest.DOORBELL);
            result.r2 = ends.writer.isWritable();
        }
    }
}
