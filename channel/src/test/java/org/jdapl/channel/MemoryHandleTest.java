package org.jdapl.channel;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.internal.channel.rdma.ExposureKey;
import org.testng.annotations.Test;

public final class MemoryHandleTest {
    private static final MemoryHandle HANDLE =
            new MemoryHandle(new ExposureKey(0x11, 2, 300, true, false, RemoteRegion.of(0x1000, 300, 7)));

    @Test
    public void version1KeepsItsLayout() {
        assertEquals(
                HexFormat.of().formatHex(HANDLE.toBytes(), 0, 53),
                "0101" + "0000000000000011" + "0000000000000002" + "000000000000012c"
                        + HexFormat.of()
                                .formatHex(RemoteRegion.of(0x1000, 300, 7).pack()));
        assertEquals(HANDLE.toBytes().length, 57);
    }

    @Test
    public void aHandleIsReadFromTheMiddleOfAMessageOfEitherOrder() {
        ByteBuffer message =
                ByteBuffer.allocate(70).order(ByteOrder.LITTLE_ENDIAN).put(3, HANDLE.toBytes());
        assertEquals(MemoryHandle.from(message.position(3)), HANDLE);
        assertEquals(message.position(), 60);
    }

    @Test
    public void everyFlippedBitAndEveryCutIsRefused() {
        int length = HANDLE.toBytes().length;
        for (int bit = 0; bit < 8 * length; bit++) {
            ByteBuffer damaged = ByteBuffer.wrap(HANDLE.toBytes());
            damaged.put(bit / 8, (byte) (damaged.get(bit / 8) ^ 1 << bit % 8));
            ByteBuffer cut = ByteBuffer.wrap(HANDLE.toBytes(), 0, bit / 8);
            expectThrows(IllegalArgumentException.class, () -> MemoryHandle.from(damaged));
            expectThrows(IllegalArgumentException.class, () -> MemoryHandle.from(cut));
            assertEquals(damaged.position() + cut.position(), 0);
        }
    }
}
