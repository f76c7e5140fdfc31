package org.jdapl.tests.nio.difference;

import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** What the calls of a run returned or threw, in words that hold nothing of the provider. */
final class Outcomes {
    private static final int LINES_BEFORE = 40;

    private final List<String> lines = new ArrayList<>();

    /**
     * Returns the result of a call that no other thread disturbs, or the class of its exception. Where the contract
     * says ClosedChannelException, some versions of the JDK throw the subclass for a close during the call.
     */
    static String of(Callable<?> call) {
        return exactly(() -> {
            try {
                return call.call();
            } catch (AsynchronousCloseException e) {
                throw e instanceof ClosedByInterruptException ? e : new ClosedChannelException();
            }
        });
    }

    /** Returns the outcome of a call that another thread may end, and takes the interrupt status that it leaves. */
    static String ofBlocked(Callable<?> call) {
        return exactly(call) + (Thread.interrupted() ? ", interrupted" : "");
    }

    private static String exactly(Callable<?> call) {
        try {
            return String.valueOf(call.call());
        } catch (Exception e) {
            return e.getClass().getSimpleName();
        }
    }

    synchronized void add(String line) {
        lines.add(line);
    }

    synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    /** Describes each line so far that is not the reference's, or returns an empty text. */
    String differencesFrom(Outcomes reference) {
        List<String> ours = lines();
        List<String> theirs = reference.lines();
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < ours.size(); i++) {
            String expected = i < theirs.size() ? theirs.get(i) : "nothing more";
            if (!ours.get(i).equals(expected)) {
                text.append("\n  JDK:  ").append(expected).append("\n  ours: ").append(ours.get(i));
            }
        }
        return text.toString();
    }

    /** Returns the last lines, which show how a run came to fail. */
    String tail() {
        List<String> all = lines();
        return String.join("\n    ", all.subList(Math.max(0, all.size() - LINES_BEFORE), all.size()));
    }
}
