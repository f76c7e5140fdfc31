/** Internal. */
@NullMarked
package org.jdapl.internal.proxy.server.quota;

import org.jspecify.annotations.NullMarked;
