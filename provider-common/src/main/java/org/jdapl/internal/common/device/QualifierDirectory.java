package org.jdapl.internal.common.device;

import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;

/** Says which adapter of this host listens on which port, so that a host name and a qualifier are an address. */
public interface QualifierDirectory {
    /**
     * Takes a port for the whole host, until the claim or the process ends.
     *
     * @param address what those who look the port up are told
     * @throws DatException {@code CONN_QUAL_IN_USE}
     */
    Claim claim(int port, IaAddress address);

    /**
     * Asks who has a port, without waiting. The answer comes once, on any thread, possibly this one, and is empty if no
     * one has. A paused holder answers late.
     */
    void lookUp(int port, Consumer<Optional<IaAddress>> answer);

    /** The hold on one port. */
    interface Claim {
        void release();
    }
}
