package org.jdapl.tests.differential;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ReturnType;
import org.testng.annotations.Test;

/** Shows that the comparison of scripts is worth something: it can fail, and its seeds reach all that they should. */
public final class ScriptTest {
    private static final long SEED = 3;
    private static final int STEP = 40;

    @Test
    public void defaultSeedsReachEveryKindOfOperationAndError() {
        List<Object> missing = new ArrayList<>();
        Stream.<Object[]>of(ScriptStep.values(), Mistake.values(), Fault.values(), Feature.values(), Operation.values())
                .forEach(kinds -> missing.addAll(List.of(kinds)));
        missing.addAll(List.of(
                CompletionStatus.FLUSHED,
                CompletionStatus.LOCAL_LENGTH,
                CompletionStatus.LOCAL_PROTECTION,
                CompletionStatus.REMOTE_ACCESS,
                CompletionStatus.REMOTE_RESPONDER));
        missing.addAll(List.of(
                ReturnType.INSUFFICIENT_RESOURCES,
                ReturnType.INVALID_HANDLE,
                ReturnType.INVALID_PARAMETER,
                ReturnType.INVALID_STATE,
                ReturnType.LENGTH_ERROR,
                ReturnType.PRIVILEGES_VIOLATION,
                ReturnType.PROTECTION_VIOLATION));
        missing.addAll(List.of(
                EventType.ESTABLISHED,
                EventType.PEER_REJECTED,
                EventType.DISCONNECTED,
                EventType.BROKEN,
                EventType.ENDPOINT_BROKEN,
                EventType.LOW_WATERMARK));

        for (long seed : Script.parse(Script.DEFAULT_SEEDS)) {
            missing.removeAll(
                    Script.run(Script.REFERENCE, seed, Script.Scope.ALL).covered());
        }

        assertEquals(missing.toString(), "[]");
    }

    @Test
    public void oneWrongBitOfMemoryIsFound() {
        assertFound("checksums", fixture -> {
            LocalMemoryRegion region = fixture.parties.get(1).memory.readOnly.region;
            region.putByte(100, (byte) (region.getByte(100) ^ 1));
        });
    }

    @Test
    public void oneEventTooManyIsFound() {
        assertFound(
                "SOFTWARE",
                fixture -> fixture.parties
                        .get(0)
                        .testEndpoint
                        .adapter()
                        .asyncDispatcher()
                        .postSoftwareEvent(1));
    }

    @Test
    public void seedsAreListedSinglyOrAsRanges() {
        assertEquals(Script.parse("7, 10-12"), new long[] {7, 10, 11, 12});
    }

    @Test
    public void scriptGoesTheSameWayTwice() {
        Script.run(Script.REFERENCE, SEED, Script.Scope.ALL)
                .assertSameAs(Script.run(Script.REFERENCE, SEED, Script.Scope.ALL));
    }

    @Test
    public void everySeedIsUsedAndEveryEntryButTheReferenceGetsOne() {
        String[] entries = {"a", Script.REFERENCE, "b", "c"};
        assertEquals(Arrays.deepToString(Script.assign(entries, Script.parse("1-2"))), "[[a, 1], [b, 2], [c, 1]]");
        assertEquals(
                Arrays.deepToString(Script.assign(entries, Script.parse("1-4"))), "[[a, 1], [b, 2], [c, 3], [a, 4]]");
    }

    private static void assertFound(String expectedText, Consumer<ScriptFixture> fault) {
        Transcript sound = Script.run(Script.REFERENCE, SEED, Script.Scope.ALL);
        Transcript faulty = Script.run(Script.REFERENCE, SEED, Script.Scope.ALL, (fixture, step) -> {
            if (step == STEP) {
                fault.accept(fixture);
            }
        });

        String report = expectThrows(AssertionError.class, () -> faulty.assertSameAs(sound))
                .getMessage();

        assertTrue(report.startsWith("seed " + SEED + " differs at step " + STEP + "\n"), report);
        assertTrue(report.lines().anyMatch(line -> line.startsWith("  ! ") && line.contains(expectedText)), report);
    }
}
