/** Internal. */
@NullMarked
package org.jdapl.internal.proxy.client.rpc;

import org.jspecify.annotations.NullMarked;
