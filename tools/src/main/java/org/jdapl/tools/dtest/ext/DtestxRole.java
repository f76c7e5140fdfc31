package org.jdapl.tools.dtest.ext;

/** A side of the test, and the values that C gives it. */
enum DtestxRole {
    SERVER("Server", "Server data", 0x1111, new Swap(0x12345, 0x654321, 0x6789a), new Sum(0x10, 0x100)),
    CLIENT("Client", "Client written data", 0x7777, new Swap(0x54321, 0x12345, 0x98765), new Sum(0x100, 0x10));

    final String word;

    /** The start of its RDMA write. */
    final String text;

    final int immediate;

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Swap swap;

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Sum sum;

    DtestxRole(String word, String text, int immediate, Swap swap, Sum sum) {
        this.word = word;
        this.text = text;
        this.immediate = immediate;
        this.swap = swap;
        this.sum = sum;
    }

    DtestxRole peer() {
        return this == SERVER ? CLIENT : SERVER;
    }

    /** What a side puts in its own word, and its compare-and-swap on the peer's. */
    record Swap(long ownWord, long expected, long replacement) {
        long appliedTo(long word) {
            return word == expected ? replacement : word;
        }
    }

    /** What a side puts in its own word, and what it adds to the peer's. */
    record Sum(long ownWord, long addend) {}
}
