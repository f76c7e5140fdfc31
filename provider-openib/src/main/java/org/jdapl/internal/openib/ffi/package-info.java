/** Internal. */
@NullMarked
package org.jdapl.internal.openib.ffi;

import org.jspecify.annotations.NullMarked;
