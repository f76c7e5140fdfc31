package org.jdapl.tools.pair;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;

/** Opens the service points of a test's server. */
public final class Listeners {
    /** Above this, scm's TCP port would wrap around. */
    public static final int LAST_PORTABLE_QUALIFIER = 64_535;

    // This range lies above the kernel's ephemeral ports, also when scm adds 1000, and clear of C's qualifiers.
    private static final int FIRST_FREE_QUALIFIER = 62_001;
    private static final int FREE_QUALIFIERS = 2000;
    private static final int ATTEMPTS = 50;

    private Listeners() {}

    /** Listens on a qualifier, or on any free qualifier if {@code wanted} is 0. */
    public static PublicServicePoint open(EventDispatcher requests, int wanted) {
        return open(requests, wanted, 1);
    }

    /**
     * Listens on consecutive qualifiers until the dispatcher is closed, and returns the first service point.
     *
     * @param wanted the first qualifier, or 0 for any free range
     */
    public static PublicServicePoint open(EventDispatcher requests, int wanted, int count) {
        boolean any = wanted == 0;
        if (any && count > FREE_QUALIFIERS) {
            throw new CommandException(
                    "cannot pick " + count + " consecutive free qualifiers; give the first qualifier with --qualifier");
        }
        for (int attempt = 1; ; attempt++) {
            int first = any
                    ? FIRST_FREE_QUALIFIER + ThreadLocalRandom.current().nextInt(FREE_QUALIFIERS - count + 1)
                    : wanted;
            try {
                return openAll(
                                count,
                                index -> requests.adapter().createPublicServicePoint((long) first + index, requests))
                        .get(0);
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE) {
                    throw e;
                }
                if (!any || attempt == ATTEMPTS) {
                    throw new CommandException(e.getMessage() + " (choose another qualifier with --qualifier)");
                }
            }
        }
    }

    /** Opens a service point for each index below a count, or none if one of them fails. */
    public static <T extends ServicePoint> List<T> openAll(int count, IntFunction<T> opener) {
        List<T> opened = new ArrayList<>();
        try {
            for (int index = 0; index < count; index++) {
                opened.add(opener.apply(index));
            }
            return opened;
        } catch (DatException e) {
            opened.forEach(ServicePoint::close);
            throw e;
        }
    }
}
