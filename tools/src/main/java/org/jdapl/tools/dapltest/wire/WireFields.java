package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.jdapl.tools.cli.CommandException;

/** Reads, writes and checks the kinds of field that the messages share. */
final class WireFields {
    static final long MAX_UNSIGNED = 0xffff_ffffL;

    private static final int VERSION = 6;
    private static final int LITTLE_ENDIAN = 1;
    private static final int TEXT_BYTES = 256;

    private WireFields() {}

    /** Returns a message of zeros. */
    static ByteBuffer allocate(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    static ByteBuffer wrap(byte[] message) {
        return ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Returns a control message that starts with the version and the byte order, and is positioned after them. */
    static ByteBuffer withHeader() {
        return allocate(TestRequest.MESSAGE_BYTES).putInt(VERSION).putInt(LITTLE_ENDIAN);
    }

    /** Checks the version and the byte order of a peer, and returns its message, positioned after them. */
    static ByteBuffer afterHeader(byte[] bytes, String peer) {
        ByteBuffer message = wrap(bytes);
        int version = message.getInt();
        int order = message.getInt();
        if (version == Integer.reverseBytes(VERSION) || (version == VERSION && order != LITTLE_ENDIAN)) {
            throw new CommandException(
                    "the " + peer + " is not little-endian, and jdapl supports only little-endian dapltest peers");
        }
        if (version != VERSION) {
            throw new CommandException("the " + peer + " has version " + Integer.toUnsignedString(version)
                    + " of dapltest's protocol, not " + VERSION);
        }
        return message;
    }

    static long unsigned(ByteBuffer message, int offset) {
        return Integer.toUnsignedLong(message.getInt(offset));
    }

    static int flag(boolean on) {
        return on ? 1 : 0;
    }

    /** Puts a name into a field of 256 bytes. */
    static void putText(ByteBuffer message, String text) {
        putText(message, text, TEXT_BYTES);
    }

    /** Puts as much of a text as leaves room for a final zero, and moves to the end of the field. */
    static void putText(ByteBuffer message, String text, int fieldBytes) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int end = message.position() + fieldBytes;
        message.put(bytes, 0, Math.min(bytes.length, fieldBytes - 1)).position(end);
    }

    static void requireCount(String what, long count, long max) {
        if (count < 1 || count > max) {
            throw new CommandException(what + " must be from 1 to " + max + ", not " + count);
        }
    }
}
