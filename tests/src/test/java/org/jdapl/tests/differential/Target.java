package org.jdapl.tests.differential;

import org.jdapl.dat.RemoteRegion;

/** A place in the peer's memory. Addresses and keys differ from run to run, so the transcript gets a name instead. */
record Target(String name, RemoteRegion region, long offset) {
    static Target of(Range range) {
        return new Target(range.area().toString(), range.area().remote, range.offset());
    }

    static Target through(Window window, Range range) {
        return new Target("window", window.remote, (long) range.offset() - window.range.offset());
    }

    @Override
    public String toString() {
        return name + "@" + offset;
    }
}
