/** The {@code info} command. It is internal. */
@NullMarked
package org.jdapl.tools.info;

import org.jspecify.annotations.NullMarked;
