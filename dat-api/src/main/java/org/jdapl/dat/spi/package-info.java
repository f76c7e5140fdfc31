/**
 * The service provider interface (SPI), for adding an implementation of DAT that an entry of {@code dat.conf} can
 * select. Start at {@link org.jdapl.dat.spi.Provider}. This is jdapl's only supported extension point. The package
 * depends only on {@link org.jdapl.dat}.
 */
@NullMarked
package org.jdapl.dat.spi;

import org.jspecify.annotations.NullMarked;
