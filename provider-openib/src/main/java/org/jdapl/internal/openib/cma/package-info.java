/** Internal. */
@NullMarked
package org.jdapl.internal.openib.cma;

import org.jspecify.annotations.NullMarked;
