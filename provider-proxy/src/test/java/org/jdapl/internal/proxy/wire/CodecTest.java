package org.jdapl.internal.proxy.wire;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.proxy.wire.Requests.Connect;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.testng.annotations.Test;

public final class CodecTest {
    private final Codec codec = new Codec(Requests.class);

    @Test
    public void writesTheVersionTheNameAndTheComponents() {
        CreateRegion message = new CreateRegion(7, 1L << 32, Set.of(Privilege.LOCAL_WRITE));
        String expected = "0001" + "000c" + hex("CreateRegion") + "00000007" + "0000000100000000" + "0001" + "000b"
                + hex("LOCAL_WRITE");
        assertEquals(HexFormat.of().formatHex(Codec.encode(message)), expected);
        assertEquals(codec.decode(HexFormat.of().parseHex(expected)), message);
    }

    /** The messages include records of other packages, which could change unnoticed. */
    @Test
    public void layoutsAreThoseOfThisVersion() throws IOException {
        List<String> layouts = Stream.of(Requests.class, Replies.class, Notices.class)
                .flatMap(family -> Arrays.stream(family.getClasses()))
                .map(kind -> kind.getSimpleName() + layoutOf(kind))
                .sorted()
                .toList();
        assertEquals(
                String.join("\n", layouts) + "\n",
                Files.readString(Path.of("src/test/resources/messages-" + Codec.VERSION + ".txt")));
    }

    @Test
    public void anotherVersionIsNamed() {
        byte[] bytes = Codec.encode(new CreateZone());
        bytes[1] = 9;
        assertTrue(expectThrows(DatException.class, () -> codec.decode(bytes))
                .getMessage()
                .contains("version 9"));
    }

    @Test
    public void everyCutMessageIsRefused() {
        byte[] bytes = Codec.encode(new Connect(
                new Owner(1, ServiceType.RELIABLE, 2, 3, CmAddress.NONE.queuePair()),
                IaAddress.of("127.0.0.1"),
                4,
                new byte[5]));
        for (int length = 0; length < bytes.length; length++) {
            byte[] cut = Arrays.copyOf(bytes, length);
            assertThrows(DatException.class, () -> codec.decode(cut));
        }
    }

    @Test
    public void damagedMessageIsReadOrRefused() {
        Random random = new Random(1);
        List<byte[]> models = Stream.of(
                        new CreateRegion(7, 8, Set.of(Privilege.values())),
                        new CreateZone(),
                        new Connect(
                                new Owner(1, ServiceType.RELIABLE, 2, 3, CmAddress.NONE.queuePair()),
                                IaAddress.of("127.0.0.1"),
                                4,
                                new byte[5]))
                .map(message -> Codec.encode((Record) message))
                .toList();
        int refused = 0;
        for (int i = 0; i < 30_000; i++) {
            byte[] model = models.get(i % models.size());
            byte[] bytes = Arrays.copyOf(model, model.length + (i % 10 == 0 ? random.nextInt(1000) : 0));
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? random.nextInt() : -1);
            }
            try {
                assertNotNull(codec.decode(bytes));
            } catch (DatException e) {
                refused++;
            }
        }
        assertTrue(refused > 10_000 && refused < 30_000, refused + " were refused");
    }

    private static String layoutOf(Class<?> type) {
        return !type.isRecord()
                ? type.getSimpleName()
                : Arrays.stream(Codec.componentsOf(type))
                        .map(part -> layoutOf(part.getType()))
                        .collect(Collectors.joining(" ", "(", ")"));
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(StandardCharsets.US_ASCII));
    }
}
