package org.jdapl.internal.common.cm;

import java.util.Set;
import org.jdapl.dat.Capability;

/**
 * What a handshake can do on a device.
 *
 * @param name the one that C gives it, such as {@code MCM}
 * @param maxPrivateData in a connect, accept or reject; the handshake's caller checks it
 * @param capabilities what it adds to those of the device
 */
public record CmAttributes(String name, int maxPrivateData, Set<Capability> capabilities) {}
