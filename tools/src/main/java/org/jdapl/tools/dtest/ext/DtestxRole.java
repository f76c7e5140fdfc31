package org.jdapl.tools.dtest.ext;

/** A side of dtestx, and the values that C's program uses on that side. */
enum DtestxRole {
    SERVER("Server", "Server data", 0x1111, new Swap(0x12345, 0x654321, 0x6789a), new Sum(0x10, 0x100)),
    CLIENT("Client", "Client written data", 0x7777, new Swap(0x54321, 0x12345, 0x98765), new Sum(0x100, 0x10));

    final String label;

    /** The text at the start of this side's RDMA write. */
    final String text;

    final int immediate;

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Swap swap;

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Sum sum;

    DtestxRole(String word, String text, int immediate, Swap swap, Sum sum) {
        this.label = word;
        this.text = text;
        this.immediate = immediate;
        this.swap = swap;
        this.sum = sum;
    }

    DtestxRole peer() {
        return this == SERVER ? CLIENT : SERVER;
    }

    /** The value that a side stores in its own word, and the operands of its compare-and-swap on the peer's word. */
    record Swap(long ownWord, long expected, long replacement) {
        long appliedTo(long word) {
            return word == expected ? replacement : word;
        }
    }

    /** The value that a side stores in its own word, and the value that it adds to the peer's word. */
    record Sum(long ownWord, long addend) {}
}
