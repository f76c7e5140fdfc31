/**
 * The connection manager of the ucm and mcm providers, which exchanges its messages over an unreliable datagram (UD)
 * queue pair and retransmits them until they are answered. Both providers share one state machine, and differ in their
 * codec. This package may use {@code mcm.wire}, and the CM SPI and the device SPI of provider-common.
 *
 * <p>The control lock guards all state. Start reading at {@code UdConnectionManager}, and then {@code UdCmConnection}.
 */
@NullMarked
package org.jdapl.internal.mcm;

import org.jspecify.annotations.NullMarked;
