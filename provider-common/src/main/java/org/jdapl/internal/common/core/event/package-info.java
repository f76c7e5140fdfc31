/** Internal. */
@NullMarked
package org.jdapl.internal.common.core.event;

import org.jspecify.annotations.NullMarked;
