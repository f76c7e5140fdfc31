/** What the commands share. It is internal: the command line is the interface. */
@NullMarked
package org.jdapl.tools.common;

import org.jspecify.annotations.NullMarked;
