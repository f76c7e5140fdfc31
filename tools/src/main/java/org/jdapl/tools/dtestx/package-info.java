/** The {@code dtestx} command, which pairs with C's. It is internal. */
@NullMarked
package org.jdapl.tools.dtestx;

import org.jspecify.annotations.NullMarked;
