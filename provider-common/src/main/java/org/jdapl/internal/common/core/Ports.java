package org.jdapl.internal.common.core;

import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
import org.jdapl.internal.common.handshake.Locality;

/** What an adapter stands on. The handshake is closed before the device. */
public record Ports(Device device, Handshake handshake, HandshakeAttributes handshakeAttributes, Locality locality) {}
