package org.jdapl.registry;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;

/** Shortcuts for opening an adapter from this machine's registry. */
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

    /** Opens the usable entry whose device is nearest. Short for {@code Registry.load().openBest()}. */
    public static InterfaceAdapter openBest() {
        return Registry.load().openBest();
    }

    /** Returns an entry's attributes without opening it. Short for {@code Registry.load().query(name)}. */
    public static AdapterAttributes query(String name) {
        return Registry.load().query(name);
    }
}
