/** Internal. */
@NullMarked
package org.jdapl.internal.common.io;

import org.jspecify.annotations.NullMarked;
