/** What a provider implements, so that a line of {@code dat.conf} can name it. */
@NullMarked
package org.jdapl.dat.spi;

import org.jspecify.annotations.NullMarked;
