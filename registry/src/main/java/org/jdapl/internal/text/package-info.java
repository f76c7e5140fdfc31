/**
 * Reads configuration files that people edit, for the registry and the tools. This package is internal.
 * Start at {@code ConfText}.
 */
@NullMarked
package org.jdapl.internal.text;

import org.jspecify.annotations.NullMarked;
