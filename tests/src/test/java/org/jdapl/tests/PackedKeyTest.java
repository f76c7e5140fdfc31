package org.jdapl.tests;

import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jdapl.dat.RemoteRegion;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Remote regions as values: their chunks, and their packed form. */
public final class PackedKeyTest {
    private static final RemoteRegion CHUNKED = RemoteRegion.ofChunks(0x7f00_0000_0ff0L, 0x2020, 4096, 11, 12, 13, 14)
            .withAtomicKey(-2);

    @DataProvider
    public static Object[] regions() {
        return new Object[] {
            RemoteRegion.of(0, 0, 0),
            RemoteRegion.of(-4096, Long.MAX_VALUE, -1),
            RemoteRegion.of(1, 2, 3).withAtomicKey(0),
            CHUNKED,
            CHUNKED.slice(0x2020, 0),
            RemoteRegion.ofChunks(4096, 5L << 30, 2L << 30, 1, 2, 3)
        };
    }

    /** The checksums are from another implementation of CRC-32C. */
    @Test
    public void versionOneKeepsItsBytes() {
        assertEquals(
                HexFormat.of().formatHex(RemoteRegion.of(0x1122, 0x33, 0x44).pack()),
                "0100000000000000001122000000000000003300000044092d4151");
        assertEquals(
                HexFormat.of().formatHex(CHUNKED.pack()),
                "01010c00007f0000000ff000000000000020200000000b0000000c0000000d0000000efffffffe8e829f10");
    }

    @Test(dataProvider = "regions")
    public void comesBackAloneOrPaddedOrInAMessage(RemoteRegion region) {
        byte[] packed = region.pack();
        assertEquals(RemoteRegion.unpack(packed), region);
        assertEquals(RemoteRegion.unpack(Arrays.copyOf(packed, 56)), region);
        ByteBuffer message = ByteBuffer.allocate(100)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 1)
                .put(packed)
                .put((byte) 2)
                .position(1);
        assertEquals(RemoteRegion.unpack(message), region);
        assertEquals(message.get(), 2);
    }

    @Test(dataProvider = "regions")
    public void everyFlippedBitAndEveryCutIsRefused(RemoteRegion region) {
        byte[] packed = region.pack();
        for (int bit = 0; bit < (packed.length + 1) * Byte.SIZE; bit++) {
            byte[] damaged = Arrays.copyOf(packed, packed.length + 1);
            damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            assertRefused(INVALID_PARAMETER, () -> RemoteRegion.unpack(damaged), "packed key");
        }
        for (int length = 0; length < packed.length; length++) {
            byte[] cut = Arrays.copyOf(packed, length);
            assertRefused(INVALID_PARAMETER, () -> RemoteRegion.unpack(cut), "damaged");
        }
    }

    @Test
    public void randomBytesAreRefused() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            byte[] bytes = new byte[27 + random.nextInt(50)];
            random.nextBytes(bytes);
            bytes[0] = 1;
            bytes[1] &= 1;
            assertRefused(INVALID_PARAMETER, () -> RemoteRegion.unpack(bytes), "damaged");
        }
    }

    @Test
    public void laterVersionIsNamed() {
        byte[] packed = CHUNKED.pack();
        packed[0] = 2;
        assertRefused(INVALID_PARAMETER, () -> RemoteRegion.unpack(packed), "version 2");
    }

    @Test
    public void chunksStartAtMultiplesOfTheirSize() {
        assertEquals(
                Stream.of(0, 15, 16, 4112, 0x201f, 0x2020).map(CHUNKED::keyAt).toList(),
                List.of(11, 11, 12, 13, 14, 14));
        assertEquals(
                Stream.of(0, 16, 17, 0x2010, 0x2020).map(CHUNKED::bytesInChunk).toList(),
                List.of(16L, 4096L, 4095L, 16L, 0L));
        assertEquals(
                CHUNKED.slice(16, 4097),
                RemoteRegion.ofChunks(0x7f00_0000_1000L, 4097, 4096, 12, 13).withAtomicKey(-2));
        assertEquals(
                RemoteRegion.fromTriplet(CHUNKED.slice(16, 4096).toTriplet()),
                RemoteRegion.of(0x7f00_0000_1000L, 4096, 12));
        assertRefused(LENGTH_ERROR, CHUNKED::toTriplet, "4 chunks", "pack");
        assertRefused(INVALID_PARAMETER, () -> RemoteRegion.ofChunks(1, 4096, 4096, 1), "2 chunks", "1 keys");
        assertRefused(INVALID_PARAMETER, () -> RemoteRegion.ofChunks(0, 1, 5000, 1), "power of two");
    }
}
