package org.jdapl.internal.common.core;

import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.device.Device;

/** What an adapter stands on. The handshake is closed before the device. */
public record Transport(
        Device device, ConnectionManager handshake, CmAttributes handshakeAttributes, Locality locality) {}
