/** Internal. */
@NullMarked
package org.jdapl.internal.common.core.base;

import org.jspecify.annotations.NullMarked;
