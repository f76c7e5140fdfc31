/**
 * The {@code proxy} command, which reads {@code mpxyd.conf} and runs the proxy or queries a running one. It uses
 * {@code cli}, {@code doctor} and the module {@code provider-proxy}. Start reading at
 * {@link org.jdapl.tools.proxy.ProxyCommand}.
 */
@NullMarked
package org.jdapl.tools.proxy;

import org.jspecify.annotations.NullMarked;
