/** The {@code proxy} command. */
@NullMarked
package org.jdapl.tools.proxy;

import org.jspecify.annotations.NullMarked;
