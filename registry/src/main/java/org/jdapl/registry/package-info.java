/** Finds and reads {@code dat.conf}, and opens its entries by name. Start at {@link org.jdapl.registry.Dat}. */
@NullMarked
package org.jdapl.registry;

import org.jspecify.annotations.NullMarked;
