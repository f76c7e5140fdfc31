package org.jdapl.internal.channel.ring;

import java.nio.ByteBuffer;

/** Treats a range of an array of buffers as one sequence of bytes. */
public final class BufferArrays {
    private BufferArrays() {}

    public static long remaining(ByteBuffer[] buffers, int first, int length) {
        long total = 0;
        for (int i = first; i < first + length; i++) {
            total += buffers[i].remaining();
        }
        return total;
    }

    /** Moves the positions past at most a number of bytes, and returns how many that were. */
    public static int skip(ByteBuffer[] buffers, int first, int length, int most) {
        int done = 0;
        for (int i = first; i < first + length; i++) {
            int part = Math.min(most - done, buffers[i].remaining());
            buffers[i].position(buffers[i].position() + part);
            done += part;
        }
        return done;
    }
}
