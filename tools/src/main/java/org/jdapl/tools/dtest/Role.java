package org.jdapl.tools.dtest;

/** A side of dtest, and the values that identify its data. */
enum Role {
    SERVER("server", 0xaa),
    CLIENT("client", 0x55);

    final String label;

    /** The first byte of this side's ping-pong messages. */
    final byte messageMark;

    Role(String word, int messageMark) {
        this.label = word;
        this.messageMark = (byte) messageMark;
    }

    Role peer() {
        return this == SERVER ? CLIENT : SERVER;
    }

    boolean writes(DtestOptions options) {
        return this == CLIENT || !options.oneWay;
    }
}
