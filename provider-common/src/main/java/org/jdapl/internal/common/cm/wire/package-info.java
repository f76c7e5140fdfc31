/**
 * C DAPL's CM messages, and the socket that carries them over an unreliable datagram (UD) queue pair. The scm, ucm and
 * mcm providers share these classes. This package may use {@code cm}, the device SPI and the packages below them. Start
 * reading at {@link org.jdapl.internal.common.cm.wire.CmOp}.
 */
@NullMarked
package org.jdapl.internal.common.cm.wire;

import org.jspecify.annotations.NullMarked;
