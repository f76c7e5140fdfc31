/** A store of blobs on Jetty, and a client of it on the JDK's HttpClient. */
@NullMarked
package org.jdapl.frameworks.jetty;

import org.jspecify.annotations.NullMarked;
