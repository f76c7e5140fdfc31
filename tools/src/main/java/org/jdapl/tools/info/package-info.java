/**
 * The {@code info} command, which lists the registry, prints an adapter's attributes or generates a dat.conf. This
 * package may use {@code cli}, and {@code doctor} for the host's devices. Start at {@code InfoCommand}.
 */
@NullMarked
package org.jdapl.tools.info;

import org.jspecify.annotations.NullMarked;
