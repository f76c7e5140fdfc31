/** Internal. */
@NullMarked
package org.jdapl.internal.scif.queue;

import org.jspecify.annotations.NullMarked;
