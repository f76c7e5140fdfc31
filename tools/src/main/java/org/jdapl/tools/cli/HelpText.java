package org.jdapl.tools.cli;

/** The paragraphs that several help pages share. */
public final class HelpText {
    /** Defines "entry". */
    public static final String ENTRY = "An entry is a line of dat.conf. It gives a name to a device and a connection"
            + " manager (scm, cma, ucm or mcm). 'jdapl info' lists the usable entries. The entries"
            + " on the device scif0 use shared memory, so they need no RDMA (remote direct memory"
            + " access) card.";

    /** Says how to run a test that has a server and a client. */
    public static final String SIDES = "The test has two sides: a server, which serves one client and exits, and the"
            + " client. Start the server, and then the client with -h. Or run both sides on this"
            + " machine with --pair.";

    /** Gives the syntax of sizes and times. */
    public static final String VALUES =
            "A size may end in K, M or G (powers of 1024). A time may have a unit, as in 500ms.";

    private HelpText() {}
}
