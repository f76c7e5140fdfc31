package org.jdapl.internal.common.config;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

/** What a peer's text may look like in a log. */
public class EscapingTest {
    @Test
    public void lineBreaksAndTerminalCodesAreEscaped() {
        String text = "a\r\nb" + (char) 0x1b + "[2J" + (char) 0x202e + "é$1";
        assertEquals(Escaping.escape(text), "a%u000d%u000ab%u001b[2J%u202eé$1".replace('%', '\\'));
    }
}
