/** Internal. */
@NullMarked
package org.jdapl.internal.common.core.memory;

import org.jspecify.annotations.NullMarked;
