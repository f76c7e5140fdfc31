/** Internal. */
@NullMarked
package org.jdapl.tools.dtest.ext;

import org.jspecify.annotations.NullMarked;
