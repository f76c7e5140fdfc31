package org.jdapl.tools.dtest;

/** A side of the test, and what marks its data. */
enum Role {
    SERVER("server", 0xaa),
    CLIENT("client", 0x55);

    final String word;

    /** The first byte of its ping-pong messages. */
    final byte messageMark;

    Role(String word, int messageMark) {
        this.word = word;
        this.messageMark = (byte) messageMark;
    }

    Role peer() {
        return this == SERVER ? CLIENT : SERVER;
    }

    boolean writes(DtestOptions flags) {
        return this == CLIENT || !flags.oneWay;
    }
}
