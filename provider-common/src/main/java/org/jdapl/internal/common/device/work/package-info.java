/** Internal. */
@NullMarked
package org.jdapl.internal.common.device.work;

import org.jspecify.annotations.NullMarked;
