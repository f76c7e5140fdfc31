package org.jdapl.internal.common.config;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.value.NamedValue;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The values and names of settings, as people type them. */
public final class TypedSettingsTest {
    @DataProvider
    public Object[][] understood() {
        return new Object[][] {
            {Setting.JDAPL_JMX, "false", 0},
            {Setting.JDAPL_JMX, "\"\"", 1},
            {Setting.DAPL_MCM_MFO, "'Yes'\r", 1},
            {Setting.DAPL_ACK_TIMER, "020", 16},
            {Setting.DAPL_DBG_TYPE, "0xffffffff", -1},
            {Setting.DAPL_DBG_TYPE, "-1", -1},
            {Setting.DAPL_IB_MTU, "2K", 2048},
            {Setting.DAPL_MAX_INLINE, "0100", 64},
            {Setting.DAPL_UCM_REP_TIME, "010", 8},
            {Setting.JDAPL_PROXY_TIMEOUT_MS, "2m", 120_000},
            {Setting.JDAPL_SPIN_MICROS, "1ms", 1000},
        };
    }

    @Test
    public void valueBelowTheRangeDoesNotOverrideTheDefault() {
        assertEquals(
                Stream.of("", "0", "256", "9000")
                        .map(mtu -> Settings.of(Map.of("DAPL_IB_MTU", mtu)).overridesDefault(Setting.DAPL_IB_MTU))
                        .toList(),
                List.of(false, false, true, true));
    }

    @Test(dataProvider = "understood")
    public void valueIsReadWithoutAWarning(Setting setting, String typed, int value) {
        Settings settings = Settings.of(Map.of(setting.name(), typed));
        assertEquals(settings.number(setting, 1), value);
        assertEquals(settings.warnings(), List.of());
    }

    @DataProvider
    public Object[][] outOfRange() {
        return new Object[][] {
            {Setting.DAPL_ACK_RETRY, "10", 7, "7"},
            {Setting.DAPL_RNR_TIMER, "0xff", 31, "31"},
            {Setting.DAPL_IB_MTU, "9000", 4096, "4096"},
            {Setting.DAPL_IB_MTU, "1500", 1024, "1024"},
            {Setting.DAPL_IB_MTU, "5", 99, "the default"},
            {Setting.DAPL_UCM_REP_TIME, "0", 99, "the default"},
            {Setting.DAPL_UCM_WAIT_TIME, "-1", 99, "the default"},
            {Setting.DAPL_UCM_WAIT_TIME, "-0x1", 99, "the default"},
            {Setting.DAPL_UCM_WAIT_TIME, "30d", Integer.MAX_VALUE, "2147483647"},
        };
    }

    @Test(dataProvider = "outOfRange")
    public void valueThatCRunsWithIsCappedWithAWarning(Setting setting, String typed, int value, String used) {
        Settings settings = Settings.of(Map.of(setting.name(), typed));
        assertEquals(settings.number(setting, 99), value);
        assertWarns(settings, setting + " is '" + typed + "'", "so " + used + " is used");
    }

    @DataProvider
    public Object[][] refused() {
        return new Object[][] {
            {Setting.JDAPL_JMX, "flase", "true or false"},
            {Setting.DAPL_ACK_TIMER, "4s", "a whole number"},
            {Setting.JDAPL_GID_INDEX, "256", "from 0 to 255"},
            {Setting.JDAPL_PROXY_TIMEOUT_MS, "-1", "from 1 to 2147483647 milliseconds"},
            {Setting.JDAPL_PROXY_TIMEOUT_MS, "5K", "a duration"},
        };
    }

    @Test(dataProvider = "refused")
    public void badValueIsRefusedByName(Setting setting, String typed, String accepted) {
        Settings settings = Settings.of(Map.of(setting.name(), typed));
        DatException failure = expectThrows(DatException.class, () -> settings.number(setting, 1));
        assertEquals(failure.type(), ReturnType.INVALID_PARAMETER);
        assertEquals(settings.warnings(), List.of(failure.getMessage()));
        assertWarns(settings, setting + " is '" + typed + "'", accepted);
    }

    @Test
    public void sizesOfMemoryStayDecimal() {
        assertEquals(Settings.of(Map.of("JDAPL_ODP_MAX_SIZE", "0100")).bytes(Setting.JDAPL_ODP_MAX_SIZE), 100);
    }

    @Test
    public void pathLosesItsQuotes() {
        Settings settings = Settings.of(Map.of("JDAPL_PROXY_SOCKET", "'/a/b'", "JDAPL_SCIF_DIR", "~bob"));
        assertEquals(settings.path(Setting.JDAPL_PROXY_SOCKET), Optional.of(Path.of("/a/b")));
        String refusal = expectThrows(DatException.class, () -> settings.path(Setting.JDAPL_SCIF_DIR))
                .getMessage();
        assertTrue(refusal.contains("JDAPL_SCIF_DIR is '~bob'"), refusal);
    }

    @Test
    public void anySpellingOfANameCounts() {
        for (String name : List.of("DAPL_ACK_RETRY", "dapl_ack_retry", "dapl-ack-retry", "DAPL.ACK.RETRY")) {
            assertEquals(retries(Map.of(name, 3), Map.of("DAPL_ACK_RETRY", "2")), 3, name);
            assertEquals(retries(Map.of(), Map.of(name, "3")), 3, name);
            assertEquals(retries(Map.of(name, "3", "dapl.ack.retry", "4"), Map.of()), 4, name);
        }
    }

    @Test
    public void badValueUnderAnotherSpellingStopsNothing() {
        Settings settings = Settings.of(NamedValue.of(Map.of("JDAPL_JMX", "flase"), Map.of("JDAPL_JMX", "0")));
        assertFalse(settings.isOn(Setting.JDAPL_JMX));
        assertWarns(settings, "JDAPL_JMX is ignored", "'flase'");
    }

    @Test
    public void unknownNameGetsASuggestion() {
        Map.of(
                        "JDAPL_PROXY_TIMEOUT", "is JDAPL_PROXY_TIMEOUT_MS",
                        "jdapl.scif.dri", "is jdapl.scif.dir",
                        "JDAPL_ACK_RETRY", "is DAPL_ACK_RETRY",
                        "JDPAL_JMX", "is JDAPL_JMX",
                        "DAT_OVERIDE", "is DAT_OVERRIDE",
                        "DAPL_NETWORK_THRESHOLD", "is DAPL_NETWORK_TRESHOLD",
                        "DAPL_UCM_CQ_SIZE", "no effect")
                .forEach((name, advice) -> assertWarns(Settings.of(Map.of(name, "1")), name, advice));
    }

    @Test
    public void otherNamesAreNoMistakes() {
        for (String name : List.of(
                "jdapl.test.seed",
                "JDAPL_GUEST_ACCEL",
                "JDAPL_HOME",
                "jdapl.conf",
                "JDAPL_JAVA_OPTS",
                "DAT_OVERRIDE",
                "DAT_DIR",
                "DLL_PATH",
                "JAVA_HOME")) {
            assertEquals(Settings.of(Map.of(name, "1")).warnings(), List.of());
        }
    }

    @Test
    public void objectInAnotherProgramsPropertyIsNotTouched() {
        Object touchy = new Object() {
            @Override
            public String toString() {
                throw new IllegalStateException("not connected yet");
            }
        };
        assertEquals(retries(Map.of("db.source", touchy, "jndi.context", touchy, "dapl.ack.retry", 3), Map.of()), 3);
    }

    private static int retries(Map<String, ?> properties, Map<String, String> variables) {
        return Settings.of(NamedValue.of(properties, variables)).number(Setting.DAPL_ACK_RETRY);
    }

    private static void assertWarns(Settings settings, String... parts) {
        List<String> warnings = settings.warnings();
        assertEquals(warnings.size(), 1, warnings.toString());
        for (String part : parts) {
            assertTrue(warnings.get(0).contains(part), warnings.get(0));
        }
    }
}
