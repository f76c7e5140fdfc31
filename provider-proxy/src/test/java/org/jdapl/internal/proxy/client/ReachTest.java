package org.jdapl.internal.proxy.client;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import org.jdapl.internal.common.os.Topology;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class ReachTest {

    @DataProvider
    public Object[][] limits() {
        return new Object[][] {{"0", false}, {"65536", false}, {"8388608", true}, {"unlimited", true}};
    }

    @Test(dataProvider = "limits")
    public void softLimitOnLockedMemoryDecides(String soft, boolean enough) throws IOException {
        try (Folder root = new Folder()) {
            root.write(
                    "proc/self/limits",
                    "Max locked memory         " + soft + "              unlimited            bytes\n");
            assertEquals(Reach.mayLockMemory(new Topology(root.path())), enough);
        }
    }
}
