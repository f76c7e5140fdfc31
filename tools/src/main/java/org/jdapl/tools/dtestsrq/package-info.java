/** The {@code dtestsrq} command, which pairs with C's. It is internal. */
@NullMarked
package org.jdapl.tools.dtestsrq;

import org.jspecify.annotations.NullMarked;
