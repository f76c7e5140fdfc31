package org.jdapl.tests.support;

import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.expectThrows;

import java.util.Locale;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.testng.Assert.ThrowingRunnable;

/** Checks calls that must throw a {@link DatException}. */
public final class DatAssertions {
    private DatAssertions() {}

    public static void assertAllRefusedAsClosed(ThrowingRunnable... calls) {
        for (ThrowingRunnable call : calls) {
            assertRefused(INVALID_HANDLE, call, "closed");
        }
    }

    /** Asserts that a call throws the given type, with a message that mentions each cause, in either case. */
    public static void assertRefused(ReturnType type, ThrowingRunnable call, Object... causes) {
        DatException exception = expectThrows(DatException.class, call);
        if (exception.type() != type) {
            throw new AssertionError("expected " + type + " but got " + exception.type(), exception);
        }
        String message = exception.getMessage().toLowerCase(Locale.ROOT);
        for (Object cause : causes) {
            if (!message.contains(cause.toString().toLowerCase(Locale.ROOT))) {
                throw new AssertionError(
                        "'" + exception.getMessage() + "' does not mention '" + cause + "'", exception);
            }
        }
    }
}
