/**
 * Addresses on the fabric: LIDs, GIDs, and the source of a datagram. It uses only {@code buffer}. Start with
 * {@code FabricAddress}.
 */
@NullMarked
package org.jdapl.internal.common.device.address;

import org.jspecify.annotations.NullMarked;
