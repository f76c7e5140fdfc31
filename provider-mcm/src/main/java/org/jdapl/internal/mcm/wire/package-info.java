/**
 * The message formats of C DAPL's ucm and mcm providers. The classes here only encode and decode, and keep no state.
 * This package may use {@code cm} and {@code cm.wire} of provider-common, but not its parent package. Start reading at
 * {@link org.jdapl.internal.mcm.wire.UdCmMessage}.
 */
@NullMarked
package org.jdapl.internal.mcm.wire;

import org.jspecify.annotations.NullMarked;
