/** Internal. */
@NullMarked
package org.jdapl.internal.common.core.queue;

import org.jspecify.annotations.NullMarked;
