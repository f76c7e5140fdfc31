package org.jdapl.registry;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;

/**
 * Shortcuts for opening an adapter from this machine's {@link Registry}. Each call reads {@code dat.conf} again.
 *
 * <pre>{@code
 * try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
 *     System.out.println(adapter.address());
 * }
 * }</pre>
 */
public final class Dat {
    private Dat() {}

    /**
     * Opens an entry of this machine's registry ({@code dat_ia_open}). Short for {@code Registry.load().open(name)}.
     *
     * @throws DatException as {@link Registry#load()} and {@link Registry#open} do
     */
    public static InterfaceAdapter open(String name) {
        return Registry.load().open(name);
    }

    /**
     * Opens the best usable entry, in the order of {@link Registry#ranked}. Short for
     * {@code Registry.load().openBest()}.
     */
    public static InterfaceAdapter openBest() {
        return Registry.load().openBest();
    }

    /** Returns an entry's attributes without opening it. Short for {@code Registry.load().query(name)}. */
    public static AdapterAttributes query(String name) {
        return Registry.load().query(name);
    }
}
