/**
 * The proxy's options, the limits that follow from them, and the accounting of what each client uses. Of this module
 * the package uses only {@code wire}. Start reading at {@link org.jdapl.internal.proxy.server.quota.ProxyOptions}, and
 * then {@code ProcessQuota}.
 */
@NullMarked
package org.jdapl.internal.proxy.server.quota;

import org.jspecify.annotations.NullMarked;
