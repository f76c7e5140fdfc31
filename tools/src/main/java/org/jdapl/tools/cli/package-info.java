/** Internal. */
@NullMarked
package org.jdapl.tools.cli;

import org.jspecify.annotations.NullMarked;
