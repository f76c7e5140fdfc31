/**
 * The lasting server of dapltest, which serves each client on a thread of its own. This package may use {@code dapltest.run} and what that uses. Start at {@code DapltestServer}.
 */
@NullMarked
package org.jdapl.tools.dapltest.server;

import org.jspecify.annotations.NullMarked;
