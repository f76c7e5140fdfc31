package org.jdapl.dat;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.testng.annotations.Test;

public final class TypedAddressTest {
    @Test
    public void blanksQuotesBracketsAndCaseDoNotMatter() {
        for (String typed : List.of(" 127.0.0.1\r\n", "\"127.0.0.1\"", "[::ffff:127.0.0.1]")) {
            assertEquals(IaAddress.of(typed).toString(), "127.0.0.1", typed);
        }
        IaAddress fabric = IaAddress.ofFabric(1, 2, new byte[16], 0xabc);
        assertEquals(IaAddress.of(fabric.toString().toUpperCase(Locale.ROOT) + "\n"), fabric);
    }

    @Test
    public void ipv6PrintsInShortFormAndReadsBack() {
        Map.of(
                        "[0:0:0:0:0:0:0:1]", "::1",
                        "::", "::",
                        "2001:DB8:0:0:1:0:0:01", "2001:db8::1:0:0:1",
                        "2001:0:0:1:0:0:0:1", "2001:0:0:1::1",
                        "2001:db8:0:1:1:1:1:1", "2001:db8:0:1:1:1:1:1",
                        "2001:db8::%3", "2001:db8::",
                        "fe80::1%0", "fe80::1",
                        "[fe80::1%2147483647]", "fe80::1%2147483647",
                        "fe80::1%lo", "fe80::1%1")
                .forEach((typed, text) -> {
                    IaAddress address = IaAddress.of(typed);
                    assertFalse(address.isFabric(), typed);
                    assertEquals(address.toString(), text);
                    assertEquals(IaAddress.of(text), address);
                    assertEquals(IaAddress.of(address.host()), address);
                    assertEquals(IaAddress.fromBytes(address.toBytes()), address);
                });
        assertNotEquals(IaAddress.of("fe80::1%1"), IaAddress.of("fe80::1%2"));
    }

    @Test
    public void onlyTheMarkMakesASocketAddressIpv6() {
        String host = "fe800000000000000000000000000001";
        assertEquals(
                HexFormat.of().formatHex(IaAddress.of("fe80::1%3").toBytes()), "0a00000060000000" + host + "03000000");
        assertEquals(decode("0a001b5860000000" + host + "03000000"), "fe80::1%3");
        assertEquals(decode("0a00000000000000" + host + "03000000"), "ib:0:0:" + host + ":03000000");
        assertEquals(decode("0a00000000ffffff" + host + "03000000"), "ib:0:16777215:" + host + ":03000000");
        assertEquals(decode("0a0000006000000000000000000000000000ffffc000020103000000"), "192.0.2.1");
        expectThrows(DatException.class, () -> decode("0a00000060000001" + host + "03000000"));
    }

    @Test
    public void refusalNamesTheCause() {
        Map.of(
                        "127.0.0.1:7000",
                        "has a port",
                        "7000",
                        "is a number",
                        "[::1]:7000",
                        "has a port",
                        "::1:70000",
                        "is no IPv6 address",
                        "fe80::1%no-such-link",
                        "no network interface 'no-such-link'",
                        "''",
                        "empty",
                        "127.0.0.1/8",
                        "a host's name or address",
                        "ib:1:2",
                        "ib:LID")
                .forEach((typed, cause) -> {
                    DatException failure = expectThrows(DatException.class, () -> IaAddress.of(typed));
                    assertEquals(failure.type(), ReturnType.INVALID_ADDRESS);
                    assertTrue(failure.getMessage().contains(cause), failure.getMessage());
                });
    }

    private static String decode(String hex) {
        return IaAddress.fromBytes(HexFormat.of().parseHex(hex)).toString();
    }
}
