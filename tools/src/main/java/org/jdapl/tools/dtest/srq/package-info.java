/** Internal. */
@NullMarked
package org.jdapl.tools.dtest.srq;

import org.jspecify.annotations.NullMarked;
