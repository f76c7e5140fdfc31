package org.jdapl.tests;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.registry.Dat;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The values that users give a messenger. */
public final class ContactTest {
    @DataProvider
    public static Object[][] uris() {
        return new Object[][] {
            {"ud://2.1.1", "ud://2.1.1"},
            {"\"ud://2.1.1\"\u00a0", "ud://2.1.1"},
            {" UD://16777215.49151.255\r\n", "ud://16777215.49151.255"},
            {" 'Node1:7000'\r\n", "node1:7000"},
            {"192.0.2.7:65535", "192.0.2.7:65535"},
            {"[FE80::1%Eth0]:1", "[FE80::1%Eth0]:1"},
            {"[2001:DB8::1]:7000", "[2001:db8::1]:7000"},
            {"ud://17.0.1/0000:0000:0000:0000:0000:FFFF:c000:0201", "ud://17.0.1/0:0:0:0:0:ffff:c000:201"}
        };
    }

    @Test(dataProvider = "uris")
    public void uriReadsBack(String given, String printed) {
        assertEquals(Contact.of(given).toString(), printed);
        assertEquals(Contact.of(printed), Contact.of(given));
    }

    @DataProvider
    public static Object[][] malformed() {
        return new Object[][] {
            {"", "ud://"},
            {"tcp://1.2.3", "ud://"},
            {"node1", "a host with a port"},
            {"node1:", "a host with a port"},
            {"node1:0", "from 1 to 65535"},
            {"node1:65536", "from 1 to 65535"},
            {"2001:db8::1:7000", "[2001:db8::1]:7000"},
            {"ud://", "has 0"},
            {"ud://5.6", "has 2"},
            {"ud://5.6.1.2", "has 4"},
            {"ud://5..1", "LID"},
            {"ud://0x11.6.1", "QPN"},
            {"ud://16777216.6.1", "16777215"},
            {"ud://1.6.1", "QPN"},
            {"ud://99999999999.6.1", "QPN"},
            {"ud://5.49152.1", "LID"},
            {"ud://5.-6.1", "LID"},
            {"ud://5.6.0", "port"},
            {"ud://5.6.256", "port"},
            {"ud://5.0.1", "needs a GID"},
            {"ud://5.0.1/0:0:0:0:0:0:0:0", "needs a GID"},
            {"ud://5.6.1/", "eight groups"},
            {"ud://5.0.1/fe80::1", "eight groups"}
        };
    }

    @Test(dataProvider = "malformed")
    public void malformedUriIsRefusedWithItsReason(String uri, String reason) {
        assertRefused(ReturnType.INVALID_ADDRESS, () -> Contact.of(uri), uri, reason);
    }

    @Test
    public void badNamesAndOptionsAreRefusedAndLeaveNothingOpen() {
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            for (String name : List.of("", "two\nlines", "x".repeat(129), "\u20ac".repeat(43))) {
                assertRefused(ReturnType.INVALID_PARAMETER, () -> Messenger.open(adapter, name), "name", 128);
            }
            assertRefused(
                    ReturnType.INVALID_PARAMETER,
                    () -> MessengerOptions.builder().peerTimeout(Duration.ZERO),
                    "peerTimeout");
            assertRefused(
                    ReturnType.INVALID_PARAMETER,
                    () -> MessengerOptions.builder().maxMessageSize(Integer.MAX_VALUE),
                    "maxMessageSize",
                    1 << 30);
            try (Messenger messenger = Messenger.open(adapter, "x".repeat(128))) {
                ByteBuffer[] tooMuch =
                        Collections.nCopies(5000, ByteBuffer.allocate(1 << 20)).toArray(ByteBuffer[]::new);
                assertRefused(
                        ReturnType.LENGTH_ERROR,
                        () -> messenger.send("peer", 1, tooMuch).join(),
                        5000L << 20);
            }
            adapter.closeGracefully();
        }
    }
}
