/**
 * Brings the two processes of a test together, and waits for events while the peer is alive. This package may use
 * {@code cli}. Start at {@code RoleOptions}, which decides the role of a process, and then read {@code OutOfBandSync}.
 */
@NullMarked
package org.jdapl.tools.pair;

import org.jspecify.annotations.NullMarked;
