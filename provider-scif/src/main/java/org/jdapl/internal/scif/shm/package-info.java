/** Internal. */
@NullMarked
package org.jdapl.internal.scif.shm;

import org.jspecify.annotations.NullMarked;
