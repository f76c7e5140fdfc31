/** Internal. */
@NullMarked
package org.jdapl.tools.dtest.cm;

import org.jspecify.annotations.NullMarked;
