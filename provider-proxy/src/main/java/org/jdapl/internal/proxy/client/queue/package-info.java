/** Internal. */
@NullMarked
package org.jdapl.internal.proxy.client.queue;

import org.jspecify.annotations.NullMarked;
