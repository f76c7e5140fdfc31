/**
 * The messages of C's dapltest, whose integers are unsigned and little-endian. This package may use {@code cli} and {@code pair}. Start at {@code TestRequest}.
 */
@NullMarked
package org.jdapl.tools.dapltest.wire;

import org.jspecify.annotations.NullMarked;
