/**
 * DAT (uDAPL 2.0) for the JVM. Start from an {@link org.jdapl.dat.InterfaceAdapter}, which the registry opens by name.
 * This package uses no other package of jdapl.
 *
 * <p>Every object may be used from any thread. A call that is rejected throws {@link org.jdapl.dat.DatException} and
 * changes nothing. That includes a call with an offset out of range. A null argument is a {@code NullPointerException}.
 * Providers implement the interfaces here, and an application implements only {@link org.jdapl.dat.EventHandler}. Later
 * releases add default methods and enum constants, so give each switch a default.
 */
@NullMarked
package org.jdapl.dat;

import org.jspecify.annotations.NullMarked;
