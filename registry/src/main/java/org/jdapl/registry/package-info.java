/**
 * The registry, which reads {@code dat.conf} and opens its entries by name. Each entry of that file gives a name to a
 * device and a connection manager, which is the protocol that sets up connections. jdapl ships a default
 * {@code dat.conf}, so the shared-memory entry {@code ofa-v2-scif0-m} needs no configuration.
 *
 * <p>To open an adapter, use {@link org.jdapl.registry.Dat}. To list the entries or to read a particular file, use
 * {@link org.jdapl.registry.Registry}. This package reaches providers only through {@link org.jdapl.dat.spi.Provider}.
 */
@NullMarked
package org.jdapl.registry;

import org.jspecify.annotations.NullMarked;
