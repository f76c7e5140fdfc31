package org.jdapl.internal.common.core.queue;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.memory.ZoneContext;

/** Creates the address handles of a zone, and tracks those that are closed but still serve unfinished sends. */
public final class AddressHandleRegistry {
    private final ZoneContext zone;
    private final AdapterContext adapter;
    private final Set<UdAddressHandle> lingering = new HashSet<>();

    public AddressHandleRegistry(ZoneContext zone) {
        this.zone = zone;
        adapter = zone.adapter();
    }

    /** Creates a handle, whose path the device then resolves in the background. */
    public UdAddressHandle create(QueuePairAddress target) {
        assert adapter.holdsControlLock();
        return new UdAddressHandle(zone, this, target);
    }

    /** Frees the lingering handles, since the zone is closing and none of its QPs is left. */
    public void close() {
        assert adapter.holdsControlLock();
        List.copyOf(lingering).forEach(UdAddressHandle::closeDeviceHandle);
    }

    void addLingering(UdAddressHandle handle) {
        assert adapter.holdsControlLock();
        lingering.add(handle);
    }

    /** Returns false if the handle has been removed before. */
    boolean removeLingering(UdAddressHandle handle) {
        assert adapter.holdsControlLock();
        return lingering.remove(handle);
    }
}
