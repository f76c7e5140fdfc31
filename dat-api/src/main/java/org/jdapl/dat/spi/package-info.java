/**
 * The interface that a provider implements, so that a line of {@code dat.conf} can name it. This is jdapl's only
 * supported extension point. The package uses only {@link org.jdapl.dat}. Start at {@link org.jdapl.dat.spi.Provider}.
 */
@NullMarked
package org.jdapl.dat.spi;

import org.jspecify.annotations.NullMarked;
