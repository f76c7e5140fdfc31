/** Internal. */
@NullMarked
package org.jdapl.internal.mcm.wire;

import org.jspecify.annotations.NullMarked;
