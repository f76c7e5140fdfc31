package org.jdapl.internal.nio.select;

import java.util.ArrayList;
import java.util.List;

/** The interests that one poll has found ready, each once, with their {@link Interest#foundOps}. */
final class ReadyList {
    private final List<Interest> found = new ArrayList<>();

    /** Returns false if there are no operations. */
    boolean add(Interest interest, int operations) {
        if (operations == 0) {
            return false;
        }
        if (interest.foundOps == 0) {
            found.add(interest);
        }
        interest.foundOps |= operations;
        return true;
    }

    boolean isEmpty() {
        return found.isEmpty();
    }

    int size() {
        return found.size();
    }

    Interest get(int index) {
        return found.get(index);
    }

    void clear() {
        for (int i = 0; i < found.size(); i++) {
            found.get(i).foundOps = 0;
        }
        found.clear();
    }
}
