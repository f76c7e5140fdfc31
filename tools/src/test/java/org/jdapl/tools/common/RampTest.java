package org.jdapl.tools.common;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import java.util.Arrays;
import org.testng.annotations.Test;

public class RampTest {
    @Test
    public void theRampsAreThoseOfC() {
        for (int i = 0; i < 48; i++) {
            assertEquals(Ramp.REQUEST.bytes()[i], i + 1);
            assertEquals(Ramp.ACCEPT.bytes()[i], i + 2);
        }
        assertEquals(Ramp.REQUEST.bytes().length, 48);
    }

    @Test
    public void paddingPassesButOtherDataDoesNot() {
        Ramp.ACCEPT.check(Arrays.copyOf(Ramp.ACCEPT.bytes(), 196));
        assertThrows(Failure.class, () -> Ramp.ACCEPT.check(Ramp.REQUEST.bytes()));
        assertThrows(Failure.class, () -> Ramp.ACCEPT.check(Arrays.copyOf(Ramp.ACCEPT.bytes(), 47)));
    }
}
