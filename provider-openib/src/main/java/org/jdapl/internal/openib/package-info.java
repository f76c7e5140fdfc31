/** Internal: the verbs device over libibverbs, and the handshake over librdmacm. */
@NullMarked
package org.jdapl.internal.openib;

import org.jspecify.annotations.NullMarked;
