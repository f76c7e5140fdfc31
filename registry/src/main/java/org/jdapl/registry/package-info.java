/**
 * Finds and reads {@code dat.conf}, and opens its entries by name. This package uses the DAT API and
 * {@code org.jdapl.internal.text}, and reaches providers only through {@link org.jdapl.dat.spi.Provider}. Start at
 * {@link org.jdapl.registry.Dat}, and then read {@link org.jdapl.registry.Registry}.
 */
@NullMarked
package org.jdapl.registry;

import org.jspecify.annotations.NullMarked;
