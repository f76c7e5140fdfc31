/**
 * Settings, logging and Flight Recorder events, with the rule for escaping that the commands share. It
 * uses no other package of the providers. Start with {@code Setting}, the table of all settings.
 */
@NullMarked
package org.jdapl.internal.common.config;

import org.jspecify.annotations.NullMarked;
