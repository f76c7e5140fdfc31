package org.jdapl.frameworks.netty.suite;

/** When connections move. */
enum Mode {
    /** Before the first byte. The hold outlasts every test, so a move that never comes is a failure. */
    FORCED("jdapl.nio.hold.ms", "600000"),
    /** While the first bytes go over TCP. */
    RACING("jdapl.nio.threshold", "0");

    private final String setting;
    private final String value;

    Mode(String setting, String value) {
        this.setting = setting;
        this.value = value;
    }

    /** Call it before the provider is made. */
    void apply() {
        System.setProperty(setting, value);
    }
}
