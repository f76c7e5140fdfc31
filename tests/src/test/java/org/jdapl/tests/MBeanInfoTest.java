package org.jdapl.tests;

import static org.testng.Assert.assertEquals;

import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jdapl.tests.support.PeerProcess;
import org.testng.annotations.Test;

/** JMX clients see the class name of an MBean, and can select by it, so that name outlasts a renaming of the class. */
public final class MBeanInfoTest {
    @Test
    public void adapterKeepsItsReleasedClassName() {
        PeerProcess child = PeerProcess.start("ofa-v2-scif0-m", Map.of());
        try {
            child.run(remote -> {
                MBeanServer server = ManagementFactory.getPlatformMBeanServer();
                ObjectName adapter = server.queryNames(new ObjectName("org.jdapl:type=Adapter,*"), null)
                        .iterator()
                        .next();
                assertEquals(server.getMBeanInfo(adapter).getClassName(), "org.jdapl.internal.common.core.AdapterBean");
            });
        } finally {
            child.kill();
        }
    }
}
