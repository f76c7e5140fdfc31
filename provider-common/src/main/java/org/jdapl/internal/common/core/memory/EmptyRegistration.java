package org.jdapl.internal.common.core.memory;

import org.jdapl.internal.common.device.work.Registration;

/**
 * Stands for a range of no bytes, which no device can register. None needs to: such a range adds no segment to a
 * request, and a peer's transfer of no bytes has no key checked.
 */
final class EmptyRegistration extends Registration {
    EmptyRegistration(long address) {
        super(address, 0);
    }

    @Override
    public int remoteKey() {
        return 0;
    }

    @Override
    protected void release(Object memory) {}
}
