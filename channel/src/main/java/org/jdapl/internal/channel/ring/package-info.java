/**
 * The ring of one direction of a channel, which lies in the receiver's memory. Start with
 * {@link org.jdapl.internal.channel.ring.Records}, which has the format.
 */
@NullMarked
package org.jdapl.internal.channel.ring;

import org.jspecify.annotations.NullMarked;
