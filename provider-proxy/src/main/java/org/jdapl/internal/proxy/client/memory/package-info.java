/** Internal. */
@NullMarked
package org.jdapl.internal.proxy.client.memory;

import org.jspecify.annotations.NullMarked;
