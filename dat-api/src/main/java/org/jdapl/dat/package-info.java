/**
 * DAT (uDAPL 2.0) for the JVM. Start from an {@link org.jdapl.dat.InterfaceAdapter}, which the registry opens by name.
 *
 * <p>Every object may be used from any thread. A call that is refused throws {@link org.jdapl.dat.DatException} and
 * changes nothing. Providers implement the interfaces here, which gain methods, as the enums gain constants; an
 * application implements only {@link org.jdapl.dat.EventHandler}.
 */
@NullMarked
package org.jdapl.dat;

import org.jspecify.annotations.NullMarked;
