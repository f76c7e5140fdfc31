/**
 * Decides which connections move and when, makes and answers the offers, and counts the outcomes. Start from
 * {@link org.jdapl.internal.nio.move.Mover}.
 */
@NullMarked
package org.jdapl.internal.nio.move;

import org.jspecify.annotations.NullMarked;
