/** Internal. */
@NullMarked
package org.jdapl.internal.common.device.address;

import org.jspecify.annotations.NullMarked;
