/** Reliable tagged messages over datagrams, to many peers with no connections. Start at {@link org.jdapl.messaging.Messenger}. */
@NullMarked
package org.jdapl.messaging;

import org.jspecify.annotations.NullMarked;
