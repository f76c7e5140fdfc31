/**
 * How the threads of a channel wait, and who takes the events of a network's dispatcher. Start with
 * {@link org.jdapl.internal.channel.wait.WaitCondition}.
 */
@NullMarked
package org.jdapl.internal.channel.wait;

import org.jspecify.annotations.NullMarked;
