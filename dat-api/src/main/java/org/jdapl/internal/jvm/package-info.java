/** What the registry, the providers, channels and messaging need of the JVM around them. This package is not public API. */
@NullMarked
package org.jdapl.internal.jvm;

import org.jspecify.annotations.NullMarked;
