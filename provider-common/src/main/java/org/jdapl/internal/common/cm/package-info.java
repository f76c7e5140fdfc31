/** Internal. */
@NullMarked
package org.jdapl.internal.common.cm;

import org.jspecify.annotations.NullMarked;
