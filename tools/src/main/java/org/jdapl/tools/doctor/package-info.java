/** The {@code doctor} command, and what it knows of the machine. It is internal. */
@NullMarked
package org.jdapl.tools.doctor;

import org.jspecify.annotations.NullMarked;
