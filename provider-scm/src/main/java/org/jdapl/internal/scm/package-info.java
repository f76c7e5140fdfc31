/** Internal: the socket handshake, with one TCP connection beside each DAT connection. */
@NullMarked
package org.jdapl.internal.scm;

import org.jspecify.annotations.NullMarked;
