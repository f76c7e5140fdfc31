package org.jdapl.internal.channel.ring;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import org.testng.annotations.Test;

public final class PayloadCopyTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    public void eachCopyGivesWhatTheJdksDoes() {
        for (int round = 0; round < 3000; round++) {
            int length = round % 10 == 0 ? random.nextInt(70_000) : random.nextInt(20);
            ByteBuffer source = buffer(length + 9);
            ByteBuffer target = buffer(length + 9);
            ByteBuffer expected = ByteBuffer.allocate(length + 9).put(0, target, 0, length + 9);
            int index = random.nextInt(10);
            int at = random.nextInt(10);
            if (length > 20 && random.nextBoolean()) {
                PayloadCopy.toUncached(source, index, length, target, at);
            } else {
                PayloadCopy.copy(source, index, length, target, at, 5);
            }
            assertEquals(target, expected.put(at, source, index, length), "round " + round);
        }
    }

    @Test
    public void aTargetThatIsTooShortStaysAsItWas() {
        for (int length : new int[] {16, PayloadCopy.INTERLEAVED_FROM}) {
            ByteBuffer target = ByteBuffer.allocate(length);
            for (int at : new int[] {-1, 1, Integer.MAX_VALUE}) {
                expectThrows(
                        IndexOutOfBoundsException.class,
                        () -> PayloadCopy.copy(buffer(length), 0, length, target, at, 0));
            }
            assertEquals(target, ByteBuffer.allocate(length));
        }
    }

    private ByteBuffer buffer(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return (random.nextBoolean() ? ByteBuffer.allocate(length) : ByteBuffer.allocateDirect(length))
                .put(0, bytes)
                .order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }
}
