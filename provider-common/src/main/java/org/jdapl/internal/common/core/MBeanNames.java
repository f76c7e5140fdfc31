package org.jdapl.internal.common.core;

import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Gives the library's MBeans their names, such as {@code org.jdapl:type=Adapter,entry=ofa-v2-scif0-m,id=1}. */
final class MBeanNames {
    private static final int MAX_CLASHES = 100_000;
    private static final AtomicLong SERIALS = new AtomicLong();

    private MBeanNames() {}

    /** Registers an MBean under a name of its own, until the result is closed. */
    static AutoCloseable register(String type, String entryName, Object bean) throws JMException {
        String entry = entryName.matches("[\\w.-]+") ? entryName : ObjectName.quote(entryName);
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (int clashes = 0; ; clashes++) {
            ObjectName name =
                    new ObjectName("org.jdapl:type=" + type + ",entry=" + entry + ",id=" + SERIALS.incrementAndGet());
            try {
                server.registerMBean(bean, name);
                return () -> server.unregisterMBean(name);
            } catch (InstanceAlreadyExistsException e) {
                // Another class loader's copy of this library has taken the name.
                if (clashes == MAX_CLASHES) {
                    throw e;
                }
            }
        }
    }
}
