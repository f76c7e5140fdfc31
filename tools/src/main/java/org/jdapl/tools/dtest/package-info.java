/** The {@code dtest} command, which pairs with C's. It is internal. */
@NullMarked
package org.jdapl.tools.dtest;

import org.jspecify.annotations.NullMarked;
