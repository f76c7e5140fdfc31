/** Internal. */
@NullMarked
package org.jdapl.internal.openib.port;

import org.jspecify.annotations.NullMarked;
