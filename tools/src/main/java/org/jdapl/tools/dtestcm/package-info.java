/** The {@code dtestcm} command, which pairs with C's. It is internal. */
@NullMarked
package org.jdapl.tools.dtestcm;

import org.jspecify.annotations.NullMarked;
