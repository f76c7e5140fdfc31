/** Internal. */
@NullMarked
package org.jdapl.internal.common.buffer;

import org.jspecify.annotations.NullMarked;
