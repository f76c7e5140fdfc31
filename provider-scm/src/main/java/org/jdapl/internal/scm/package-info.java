/**
 * The socket connection manager (scm), which keeps one TCP connection beside each DAT connection. The two sides
 * exchange REQ, REP and RTU over TCP in C DAPL's format, and the end of the stream is a disconnect. This package may
 * use the CM SPI and the device SPI of provider-common, and works with any device.
 *
 * <p>The control lock guards all state except the selector loop's. Start reading at {@code ScmConnectionManager}, and
 * then {@code ScmConnection}.
 */
@NullMarked
package org.jdapl.internal.scm;

import org.jspecify.annotations.NullMarked;
