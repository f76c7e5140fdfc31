package org.jdapl.internal.scif.shm;

/** A queue that says for some of a ring's slots how far their chunks reach into bulk memory. */
final class Checkpoints {
    private final long[] positions;
    private final long[] bulkPositions;
    private int head;
    private int tail;
    private long reached;

    /** @param capacity a power of two */
    Checkpoints(int capacity) {
        positions = new long[capacity];
        bulkPositions = new long[capacity];
    }

    /** Records the bulk position after a number of slots. A full queue forgets its oldest, which only frees memory later. */
    void add(long position, long bulkPosition) {
        head += tail - head == positions.length ? 1 : 0;
        int index = tail++ & (positions.length - 1);
        positions[index] = position;
        bulkPositions[index] = bulkPosition;
    }

    /** Returns the latest bulk position that is known to lie within a number of slots. That number never falls. */
    long reach(long position) {
        while (head != tail && positions[head & (positions.length - 1)] <= position) {
            reached = bulkPositions[head++ & (positions.length - 1)];
        }
        return reached;
    }
}
