/** Internal: the two ports as a proxy serves them. No request to the proxy is made with a queue lock. */
@NullMarked
package org.jdapl.internal.proxy.client;

import org.jspecify.annotations.NullMarked;
