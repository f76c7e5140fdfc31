/** Internal. */
@NullMarked
package org.jdapl.internal.common.cm.wire;

import org.jspecify.annotations.NullMarked;
