package org.jdapl.internal.channel.ring;

public final class WindowGrowth {
    public static final int LARGEST = 32 << 20;
    public static int W;

    int windowAfter(long bytes, int ringSize) {
        return W == 0 ? ringSize : W;
    }

    void reset() {}
}
