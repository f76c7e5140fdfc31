package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import java.util.Map;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.testng.annotations.Test;

/** A RoCE port that gets a better address while it is open. */
public class AddressChangeTest extends CmFixture {
    private static final FabricAddress NEW = FakeDevice.roce(3, 1024).address();

    private FakeDevice moving;

    @Override
    void open(Map<String, String> settings) {
        moving = FakeDevice.roce(2, 1024);
        open(FakeDevice.roce(1, 1024), moving, settings);
    }

    @Test
    public void theNewAddressIsGivenOutAndReached() {
        fabric.move(moving, NEW);
        assertEquals(portOf(server), NEW);
        connect();
        assertBoth(ESTABLISHED);
        assertEquals(passive.params.local(), NEW);
    }

    @Test
    public void aRequestToTheOldAddressIsAnsweredFromIt() {
        IaAddress old = server.address();
        fabric.move(moving, NEW);
        assertNotEquals(server.address(), old);
        connect(old, QUALIFIER);
        active.connection.disconnect();
        clock.runDueTasks();
        assertBoth(ESTABLISHED, DISCONNECTED);
        assertEquals(passive.params.local(), FabricAddress.of(old));
    }
}
