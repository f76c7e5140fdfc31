package org.jdapl.tests.differential;

import java.util.Set;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;

/** A memory window, and where it is or was last bound. */
final class Window {
    /** The handle is null in a script without windows. */
    final MemoryWindow handle;

    /** These three fields describe the latest bind, and null before the first. */
    Range range;

    RemoteRegion remote;
    Set<Privilege> privileges;

    /** The remote region of the bind before the latest, or null. */
    RemoteRegion earlier;

    /** Whether a message of this step invalidates the window. */
    boolean beingInvalidated;

    Window(MemoryWindow handle) {
        this.handle = handle;
    }

    boolean isBound() {
        return handle != null && handle.region().isPresent();
    }

    Set<Privilege> grantedNow() {
        return handle == null ? Set.of() : handle.privileges();
    }

    boolean allows(Privilege privilege) {
        return !beingInvalidated && isBound() && privileges.contains(privilege);
    }

    void bound(Range to, Set<Privilege> granted) {
        earlier = remote;
        remote = handle.remote();
        range = to;
        privileges = granted;
    }
}
