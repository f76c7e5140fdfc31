package org.jdapl.tests.differential;

import static org.testng.Assert.fail;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jdapl.dat.DatException;

/** What a script did and saw, step by step, in words that hold nothing of the device. */
public final class Transcript {
    private final String entry;
    private final long seed;
    private final List<List<String>> steps = new ArrayList<>();
    private final Set<Object> covered = new HashSet<>();
    private final List<String> lines = new ArrayList<>();

    Transcript(String entry, long seed) {
        this.entry = entry;
        this.seed = seed;
    }

    /** Fails, with the seed and the first step that differs, unless another run went the same way. */
    public void assertSameAs(Transcript other) {
        for (int step = 0; step < Math.max(steps.size(), other.steps.size()); step++) {
            if (!linesOf(step).equals(other.linesOf(step))) {
                fail("seed " + seed + " differs at step " + step + quote(step, other) + other.quote(step, this));
            }
        }
    }

    /** Returns the kinds of step, request, mistake and outcome that came up. */
    Set<Object> covered() {
        return covered;
    }

    void cover(Object kind) {
        covered.add(kind);
    }

    void add(String line) {
        lines.add(line);
    }

    /**
     * Notes a call and its outcome, and tells whether the queue accepted it. The call returns false for a full queue.
     */
    boolean attempt(String what, BooleanSupplier call) {
        try {
            boolean taken = call.getAsBoolean();
            add(what + (taken ? "" : ": full"));
            return taken;
        } catch (DatException e) {
            add(what + ": " + e.type());
            cover(e.type());
            return false;
        }
    }

    /** Notes a call that either works or throws. */
    boolean call(String what, Runnable call) {
        return attempt(what, () -> {
            call.run();
            return true;
        });
    }

    boolean isStepEmpty() {
        return lines.isEmpty();
    }

    void endStep() {
        steps.add(List.copyOf(lines));
        lines.clear();
    }

    /** Describes the step that is under way. */
    String describeStep() {
        return "seed " + seed + ", step " + steps.size() + ", on " + entry + ":\n  " + String.join("\n  ", lines);
    }

    private List<String> linesOf(int step) {
        return step < steps.size() ? steps.get(step) : List.of();
    }

    private String quote(int step, Transcript other) {
        List<String> unmatched = new ArrayList<>(other.linesOf(step));
        return linesOf(step).stream()
                .map(line -> (unmatched.remove(line) ? "\n    " : "\n  ! ") + line)
                .collect(Collectors.joining("", "\non " + entry + ":", ""));
    }
}
