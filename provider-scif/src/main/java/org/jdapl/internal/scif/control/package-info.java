/** Internal. */
@NullMarked
package org.jdapl.internal.scif.control;

import org.jspecify.annotations.NullMarked;
