package org.jdapl.internal.scif.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.jdapl.internal.common.buffer.RawMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;

/** What the ends of a ring see of each other's stores. */
public final class RingStress {
    private static final int CHUNK = 256;
    private static final int LAST_WORD = CHUNK - Long.BYTES;

    private RingStress() {}

    /** A ring with room for one chunk, whose lap is 32 of the longest short sends. */
    static class Ends {
        private static final Ring.Shape SHAPE = new Ring.Shape(32, CHUNK);
        private final long base = ScratchMemory.nextAddress();
        final RingWriter writer = new RingWriter(base, SHAPE);
        final RingReader reader = new RingReader(base, SHAPE);

        /** Writes a word at an offset in the first slot, and returns its address. */
        long startWithOldBytes(int offset, long value) {
            long place = writer.shortBytes() - Ring.SHORT_BYTES + offset;
            RawMemory.putLong(place, value);
            return place;
        }

        void sendLongest(int count) {
            for (int i = 0; i < count; i++) {
                writer.publishShort(Ring.SHORT_SEND, Ring.MAX_SHORT);
            }
        }

        void passLongest(int count) {
            for (int i = 0; i < count; i++) {
                reader.passMessage(reader.peek());
            }
            reader.acknowledge();
        }

        void sendChunk(long value) {
            RawMemory.putLong(writer.chunk(CHUNK) + LAST_WORD, value);
            writer.publish(Ring.SEND, CHUNK, value, 0, 0);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1", "7"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The header came before the bytes.")
    public static class ShortMessageFollowsItsHeader {
        private final Ends ring = new Ends();

        @Actor
        public void write() {
            RawMemory.putLong(ring.writer.shortBytes() + Ring.MAX_SHORT - Long.BYTES, 7);
            ring.writer.publishShort(Ring.SHORT_SEND, Ring.MAX_SHORT);
        }

        @Actor
        public void read(J_Result seen) {
            seen.r1 = ring.reader.peek() == 0
                    ? -1
                    : RawMemory.getLong(ring.reader.shortBytes() + Ring.MAX_SHORT - Long.BYTES);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1, -1", "7, 7"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The header came before the fields or the chunk.")
    public static class ChunkFollowsItsHeader {
        private final Ends ring = new Ends();

        @Actor
        public void write() {
            ring.sendChunk(7);
        }

        @Actor
        public void read(JJ_Result seen) {
            boolean published = ring.reader.peek() != 0;
            seen.r1 = published ? ring.reader.total() : -1;
            seen.r2 = published ? RawMemory.getLong(ring.reader.chunk(CHUNK) + LAST_WORD) : -1;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "7", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The writer reused what was still being read.")
    public static class ReleasedRoomIsNoLongerRead {
        private final Ends ring = new Ends();

        public ReleasedRoomIsNoLongerRead() {
            ring.sendChunk(7);
        }

        @Actor
        public void write() {
            if (ring.writer.hasRoom(CHUNK)) {
                ring.sendChunk(8);
            }
        }

        @Actor
        public void read(J_Result seen) {
            seen.r1 = RawMemory.getLong(ring.reader.chunk(CHUNK) + LAST_WORD);
            ring.reader.release(CHUNK);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1", "7"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A send completed before its bytes were delivered.")
    public static class AcknowledgementFollowsDelivery {
        private final Ends ring = new Ends();
        private final long receive = ScratchMemory.nextAddress();

        public AcknowledgementFollowsDelivery() {
            ring.sendChunk(7);
        }

        @Actor
        public void deliver() {
            RawMemory.copy(ring.reader.chunk(CHUNK), receive, CHUNK);
            ring.reader.release(CHUNK);
        }

        @Actor
        public void complete(J_Result seen) {
            seen.r1 = ring.writer.readConsumed() == 0 ? -1 : RawMemory.getLong(receive + LAST_WORD);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0", "1", "2", "3"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Old bytes were taken for a header.")
    public static class ClearingPrecedesTheHeaderBeforeIt {
        private final Ends ring = new Ends();

        public ClearingPrecedesTheHeaderBeforeIt() {
            ring.startWithOldBytes(Ring.SLOT_STEP, 34);
            for (int i = 0; i < 2; i++) {
                ring.sendLongest(15);
                ring.passLongest(15);
            }
        }

        @Actor
        public void write() {
            ring.sendLongest(2);
            ring.writer.publishShort(Ring.SHORT_SEND, Long.BYTES);
        }

        @Actor
        public void read(J_Result seen) {
            long count = 0;
            for (long header = ring.reader.peek(); header != 0; header = ring.reader.peek()) {
                ring.reader.passMessage(header);
                count++;
            }
            seen.r1 = count;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"7"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The writer cleared what was still being read.")
    public static class AcknowledgedSlotIsNoLongerRead {
        private final Ends ring = new Ends();
        private final long word = ring.startWithOldBytes(Ring.LINE, 7);

        public AcknowledgedSlotIsNoLongerRead() {
            ring.sendLongest(16);
        }

        @Actor
        public void write() {
            for (int i = 0; i < 20 && ring.writer.hasSlot(); i++) {
                ring.sendLongest(1);
            }
        }

        @Actor
        public void read(J_Result seen) {
            seen.r1 = RawMemory.getLong(word);
            ring.passLongest(16);
        }
    }
}
