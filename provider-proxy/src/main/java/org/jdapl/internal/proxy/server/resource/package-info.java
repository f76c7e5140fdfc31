/** Internal. */
@NullMarked
package org.jdapl.internal.proxy.server.resource;

import org.jspecify.annotations.NullMarked;
