package org.jdapl.internal.common.cm;

import java.util.Set;
import org.jdapl.dat.Capability;

/**
 * What a connection manager can do on a device.
 *
 * @param name the name that C DAPL uses, such as {@code MCM}
 * @param maxPrivateData the most bytes in a connect, accept or reject. The caller of the CM checks this limit
 * @param capabilities the capabilities that the CM adds to the device's
 */
public record CmAttributes(String name, int maxPrivateData, Set<Capability> capabilities) {}
