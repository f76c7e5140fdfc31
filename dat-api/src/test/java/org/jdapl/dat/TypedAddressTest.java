package org.jdapl.dat;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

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
    public void refusalNamesTheCause() {
        Map.of(
                        "127.0.0.1:7000",
                        "has a port",
                        "7000",
                        "is a number",
                        "[::1]",
                        "no IPv6",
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
}
