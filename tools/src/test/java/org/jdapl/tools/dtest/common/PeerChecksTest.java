package org.jdapl.tools.dtest.common;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import org.jdapl.tools.cli.CommandException;
import org.testng.annotations.Test;

public class PeerChecksTest {
    @Test
    public void aWrongImmediateIsShownIn32Bits() {
        CommandException failure =
                expectThrows(CommandException.class, () -> PeerChecks.requireImmediate(0x7777, 0x8000_7777));
        assertEquals(failure.getMessage(), "wrong data in the immediate value: 0x80007777, not 0x7777");
    }
}
