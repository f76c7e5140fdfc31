/** Internal. */
@NullMarked
package org.jdapl.tools.dtest.common;

import org.jspecify.annotations.NullMarked;
