/** Internal. */
@NullMarked
package org.jdapl.tools.pair;

import org.jspecify.annotations.NullMarked;
