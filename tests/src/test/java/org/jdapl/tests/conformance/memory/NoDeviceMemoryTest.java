package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Capability.DMA_BUF;
import static org.jdapl.dat.Capability.PEER_MEMORY;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertFalse;

import org.jdapl.dat.Capability;
import org.jdapl.tests.conformance.OneProcessCase;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What holds on every adapter for a program that has no device memory to give. */
public final class NoDeviceMemoryTest extends OneProcessCase {
    @Factory(dataProvider = "devices")
    public NoDeviceMemoryTest(String entry) {
        super(entry);
    }

    @Test
    public void registrationNamesTheLackingCapabilityOrElseTheMistake() {
        assertNames(DMA_BUF, () -> local.zone().registerDmaBuf(-1, 0, 8), "descriptor -1");
        assertNames(PEER_MEMORY, () -> local.zone().registerPeerMemory(0, 8), "address 0x0");
        assertFalse(local.memory().isDeviceMemory());
    }

    private void assertNames(Capability capability, ThrowingRunnable registration, String mistake) {
        if (local.adapter().attributes().supports(capability)) {
            assertRefused(INVALID_PARAMETER, registration, mistake);
        } else {
            assertRefused(MODEL_NOT_SUPPORTED, registration, capability);
        }
    }
}
