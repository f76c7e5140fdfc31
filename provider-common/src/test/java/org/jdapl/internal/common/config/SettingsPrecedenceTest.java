package org.jdapl.internal.common.config;

import static org.testng.Assert.assertEquals;

import java.util.Map;
import org.testng.annotations.Test;

/** Which source of a setting wins. */
public final class SettingsPrecedenceTest {
    @Test
    public void blankVariableCountsAsUnsetBesideOtherDefaults() {
        Settings settings = Settings.of(Map.of("DAPL_UCM_RETRY", " ", "DAPL_UCM_QP_SIZE", "7"))
                .withDefaults(Map.of("DAPL_UCM_RETRY", "3", "DAPL_UCM_QP_SIZE", "9"));
        assertEquals(settings.number(Setting.DAPL_UCM_RETRY), 3);
        assertEquals(settings.number(Setting.DAPL_UCM_QP_SIZE), 7);
        assertEquals(settings.number(Setting.DAPL_UCM_REP_TIME), 100);
    }
}
