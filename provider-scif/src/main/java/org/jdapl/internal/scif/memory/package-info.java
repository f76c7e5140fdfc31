/** Internal. */
@NullMarked
package org.jdapl.internal.scif.memory;

import org.jspecify.annotations.NullMarked;
