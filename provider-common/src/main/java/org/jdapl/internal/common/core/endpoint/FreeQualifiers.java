package org.jdapl.internal.common.core.endpoint;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReturnType;

/** Chooses the qualifiers of an adapter's service points where the application leaves that open. */
public final class FreeQualifiers {
    private static final int FIRST = 1024;

    /** The highest qualifier for which every CM has a port of its own. */
    private static final int LAST = 64_535;

    private final AtomicLong previous = new AtomicLong(LAST);

    /** Listens on the first free qualifier after the previous one, wrapping around at the end of the range. */
    public PublicServicePoint listen(LongFunction<PublicServicePoint> listenOn) {
        for (int tried = FIRST; tried <= LAST; tried++) {
            try {
                return listenOn.apply(previous.updateAndGet(last -> last == LAST ? FIRST : last + 1));
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE) {
                    throw e;
                }
            }
        }
        throw new DatException(
                ReturnType.CONN_QUAL_UNAVAILABLE, "all qualifiers from " + FIRST + " to " + LAST + " are in use");
    }
}
