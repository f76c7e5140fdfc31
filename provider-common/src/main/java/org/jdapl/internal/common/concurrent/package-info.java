/** Internal. */
@NullMarked
package org.jdapl.internal.common.concurrent;

import org.jspecify.annotations.NullMarked;
