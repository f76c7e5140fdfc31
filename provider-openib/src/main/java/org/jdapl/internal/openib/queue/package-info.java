/** Internal. */
@NullMarked
package org.jdapl.internal.openib.queue;

import org.jspecify.annotations.NullMarked;
