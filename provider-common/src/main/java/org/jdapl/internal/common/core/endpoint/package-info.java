/** Internal. */
@NullMarked
package org.jdapl.internal.common.core.endpoint;

import org.jspecify.annotations.NullMarked;
