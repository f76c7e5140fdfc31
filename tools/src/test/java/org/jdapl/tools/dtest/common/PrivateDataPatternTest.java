package org.jdapl.tools.dtest.common;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import java.util.Arrays;
import org.jdapl.tools.cli.CommandException;
import org.testng.annotations.Test;

public class PrivateDataPatternTest {
    @Test
    public void thePatternsAreThoseOfC() {
        for (int i = 0; i < 48; i++) {
            assertEquals(PrivateDataPattern.REQUEST.bytes()[i], i + 1);
            assertEquals(PrivateDataPattern.ACCEPT.bytes()[i], i + 2);
        }
        assertEquals(PrivateDataPattern.REQUEST.bytes().length, 48);
    }

    @Test
    public void paddingPassesButOtherDataDoesNot() {
        PrivateDataPattern.ACCEPT.check(Arrays.copyOf(PrivateDataPattern.ACCEPT.bytes(), 196));
        assertThrows(CommandException.class, () -> PrivateDataPattern.ACCEPT.check(PrivateDataPattern.REQUEST.bytes()));
        assertThrows(
                CommandException.class,
                () -> PrivateDataPattern.ACCEPT.check(Arrays.copyOf(PrivateDataPattern.ACCEPT.bytes(), 47)));
    }
}
