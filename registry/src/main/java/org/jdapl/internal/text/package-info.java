/**
 * Reads configuration files that people edit, for the registry and the tools. This package is internal, and uses no
 * other package of jdapl. Start at {@code ConfText}.
 */
@NullMarked
package org.jdapl.internal.text;

import org.jspecify.annotations.NullMarked;
