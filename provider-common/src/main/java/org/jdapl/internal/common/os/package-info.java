/** Internal: libc, raw memory and threads. */
@NullMarked
package org.jdapl.internal.common.os;

import org.jspecify.annotations.NullMarked;
