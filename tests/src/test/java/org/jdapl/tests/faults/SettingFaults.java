package org.jdapl.tests.faults;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.tests.support.PeerProcess;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** C DAPL checks the range of none of its settings, so job scripts have values that are far outside. */
public final class SettingFaults extends FaultCase {
    @DataProvider
    public static Object[][] extremes() {
        return Stream.of(entries())
                .flatMap(entry -> Stream.of("-1", "0x7ffffffe").map(value -> new Object[] {entry, value}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "extremes")
    public void adapterWorksWithEveryNumberOutOfRange(String entry, String value) {
        Map<String, String> environment = Stream.of(Setting.values())
                .filter(setting -> setting.name().startsWith("DAPL_"))
                .filter(setting -> switch (setting.type()) {
                    case NUMBER, SIZE, MILLISECONDS -> true;
                    default -> false;
                })
                .filter(setting -> setting != Setting.DAPL_UCM_QP_SIZE || !value.equals("-1"))
                .collect(Collectors.toMap(Setting::name, setting -> value));
        assertWorksWith(entry, environment);
    }

    @Test(dataProvider = "devices")
    public void partitionThatThePortLacksGivesTheDefault(String entry) {
        assertWorksWith(entry, Map.of("DAPL_IB_PKEY", "0x8abc"));
    }

    private static void assertWorksWith(String entry, Map<String, String> environment) {
        PeerProcess child = PeerProcess.start(entry, environment);
        try {
            child.run(testEndpoint -> assertWorks(testEndpoint, testEndpoint));
        } finally {
            child.kill();
        }
    }
}
