package org.jdapl.tools.pair;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jdapl.dat.IaAddress;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class AddressRecordTest {
    private static final String IPV4_TEXT = "0000:00000000:00000000:010200c0:ofa-v2-rxe0-1s";
    private static final String FABRIC_TEXT = "0301:2e000000:00000004:00000000:ofa-v2-mlx4_0-1u";
    private static final byte[] GID = HexFormat.of().parseHex("fe800000000000000123456789abcdef");

    @Test
    public void anIpAddressIsWrittenAsInC() {
        AddressRecord record = new AddressRecord(IaAddress.of("192.0.2.1"), "ofa-v2-rxe0-1s");
        assertEquals(record.encode(), Arrays.copyOf(IPV4_TEXT.getBytes(StandardCharsets.US_ASCII), 128));
        assertEquals(AddressRecord.decode(fromC(IPV4_TEXT)), record);
    }

    @Test
    public void aFabricAddressIsWrittenAsInC() {
        byte[] bytes = new AddressRecord(IaAddress.ofFabric(0x103, 0x2e, GID, 4), "ofa-v2-mlx4_0-1u").encode();
        assertEquals(Text.beforeNul(bytes), FABRIC_TEXT);
    }

    @Test
    public void anIpv6AddressFollowsARecordThatHasNoAddressForC() {
        for (String address : List.of("2001:db8::1", "fe80::1%300")) {
            AddressRecord record = new AddressRecord(IaAddress.of(address), "n".repeat(63));
            assertEquals(AddressRecord.decode(record.encode()), record);
        }
        assertEquals(
                Text.beforeNul(new AddressRecord(IaAddress.of("2001:db8::1"), "entry").encode()),
                "0000:00000000:00000000:00000000:entry");
    }

    @DataProvider
    public Object[][] receptions() {
        return new Object[][] {
            {"fe80::1%3", "::1", true, "fe80::1%3"},
            {"fe80::1%3", "fe80::1%5", true, "fe80::1%5"},
            {"fe80::1%3", "2001:db8::1", true, "fe80::1"},
            {"fd00::1", "fe80::1%5", true, "fd00::1"},
            {"192.0.2.1", "2001:db8::1", true, "192.0.2.1"},
            {"192.0.2.1", "2001:db8::1", false, "2001:db8::1"},
            {"192.0.2.1", "198.51.100.1", false, "192.0.2.1"},
            {"127.0.0.1", "2001:db8::1", false, "127.0.0.1"},
        };
    }

    @Test(dataProvider = "receptions")
    public void theReceiverGetsAnAddressThatItCanUse(String sent, String sender, boolean routed, String expected) {
        AddressRecord received = new AddressRecord(IaAddress.of(sent), "entry")
                .receivedOver(
                        IaAddress.of("2001:db8::2").host(), IaAddress.of(sender).host(), host -> routed);
        assertEquals(received.address().toString(), expected);
    }

    @Test
    public void garbageAfterTheNulIsNoGid() {
        assertEquals(
                AddressRecord.decode(fromC(FABRIC_TEXT)).address(), IaAddress.ofFabric(0x103, 0x2e, new byte[16], 4));
    }

    @Test
    public void aGidStandsInForTheLidEvenAfterTheLongestName() {
        AddressRecord record = new AddressRecord(IaAddress.ofFabric(0, 0xfffffe, GID, 0x80010004), "n".repeat(63));
        assertEquals(AddressRecord.decode(record.encode()), record);
    }

    @DataProvider
    public Object[][] badRecords() {
        return new Object[][] {
            {"0000:2e000000:00000004:00000000:roce", "no usable address"},
            {"0100:00000000:00000004:00000000:no-queue-pair", "no usable address"},
            {"0000:00000000:00000000:0100007f:", "expected the peer's address record"},
            {"SSH-2.0\r\n", "SSH-2.0\\u000d\\n"},
            {"0000:00000000:00000000:0100007f:a\033[2Jb", "a\\u001b[2Jb"},
            {"0000:00000000:00000000:0100007f:" + "n".repeat(96), "63 bytes"},
        };
    }

    @Test(dataProvider = "badRecords")
    public void aBadRecordIsExplained(String text, String explanation) {
        String message = expectThrows(CommandException.class, () -> AddressRecord.decode(fromC(text)))
                .getMessage();
        assertTrue(message.contains(explanation), message);
    }

    private static byte[] fromC(String text) {
        byte[] bytes = new byte[128];
        Arrays.fill(bytes, (byte) 0xa5);
        byte[] string = (text + "\0").getBytes(StandardCharsets.US_ASCII);
        System.arraycopy(string, 0, bytes, 0, Math.min(string.length, bytes.length));
        return bytes;
    }
}
